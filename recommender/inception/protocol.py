"""The JSON of /predict and /train. Unknown keys are ignored, as releases add their own."""

from __future__ import annotations

from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from glozz_io.formats.inception import feature_names, layers
from glozz_io.scheme.declaration import shipped_scheme
from recommender.errors import RequestError
from recommender.inception.address import Address
from recommender.inception.type_system import parse_types

MENTIONS, CHAINS = FORMS = ("mentions", "chains")
OWN_FEATURE = "feature"
"""The form of a request for one of the scheme's features, in a project that Maillon made."""
_ATTRIBUTES = {name.upper(): name for name in (*shipped_scheme().features, layers.RELATION_TYPE)}
_REMEDY = "Send what INCEpTION's external recommender sends: see docs/protocol.md."


@dataclass(frozen=True)
class Task:
    """What a recommender was set up to suggest."""

    form: str
    project: str
    layer: str
    feature: str
    anchoring: str = "characters"
    cross_sentence: bool = True
    range: tuple[int, int] | None = None
    """In UTF-16 units."""
    tags: tuple[str, ...] | None = None

    @property
    def attribute(self) -> str | None:
        """A feature that is named after one of ANCOR's asks for that, whatever the form."""
        if self.form == OWN_FEATURE:
            return feature_names.from_layer(self.feature)
        return _ATTRIBUTES.get(self.feature.upper())

    @property
    def wants_entities(self) -> bool:
        return self.form == CHAINS and self.attribute is None


@dataclass(frozen=True)
class SentDocument:
    """One annotator's version of a document."""

    document: str
    user: str
    xmi: str


@dataclass(frozen=True)
class Request:
    """A call of /predict or /train, once it has been checked."""

    task: Task
    type_system: str
    documents: list[SentDocument]
    address: Address = field(default_factory=Address)


class _Range(Struct):
    """The part of the text that suggestions are wanted for. INCEpTION writes "all" as -1."""

    begin: int
    end: int


class _Metadata(Struct, rename="camel"):
    """The recommender's settings. Ids come as numbers or as strings, depending on the release."""

    layer: str
    feature: str
    project_id: int | str | None = None
    anchoring_mode: str | None = None
    cross_sentence: bool | str | None = None
    range: _Range | None = None


class _Document(Struct, rename="camel"):
    """One annotator's version of a document, as it travels."""

    xmi: str
    document_id: int | str | None = None
    user_id: int | str | None = None


class _Tag(Struct):
    """A value of a tagset."""

    tag: str


class _Feature(Struct):
    """A feature of a layer."""

    type: str | None = None
    feature: str | None = None


class _Tagset(Struct):
    """Values, and the features that take them."""

    tags: list[_Tag | str]
    targets: list[_Feature] | None = None


class _Body(Struct, rename="camel", kw_only=True):
    """What both routes are sent."""

    metadata: _Metadata
    type_system: str
    tagsets: list[_Tagset] | None = None


class _PredictBody(_Body):
    """The body of /predict."""

    document: _Document


class _TrainBody(_Body):
    """The body of /train."""

    documents: list[_Document]


def parse_request(data: bytes, form: str, is_training: bool, address: Address) -> Request:
    body: _PredictBody | _TrainBody
    try:
        body = msgspec.json.decode(data, type=_TrainBody if is_training else _PredictBody)
    except msgspec.ValidationError as error:
        raise RequestError(
            f"The request does not follow the protocol: {error}. {_REMEDY}"
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RequestError(
            f"The request is not valid JSON in UTF-8 ({error}). {_REMEDY}"
        ) from error
    metadata = body.metadata
    task = Task(
        OWN_FEATURE if _is_own_feature(metadata, body.type_system) else form,
        _name(metadata.project_id),
        metadata.layer,
        metadata.feature,
        (metadata.anchoring_mode or "characters").lower().replace("_", ""),
        metadata.cross_sentence not in (False, "false"),
        _range(metadata.range),
        _tags(body.tagsets or [], _Feature(metadata.layer, metadata.feature)),
    )
    listed = body.documents if isinstance(body, _TrainBody) else [body.document]
    documents = [SentDocument(_name(d.document_id), _name(d.user_id), d.xmi) for d in listed]
    return Request(task, body.type_system, documents, address)


def _is_own_feature(metadata: _Metadata, type_system: str) -> bool:
    is_other = metadata.feature not in (*feature_names.OURS, *_ATTRIBUTES.values())
    is_ours = metadata.layer == layers.MENTION
    return is_ours and is_other and layers.ORIGINAL in parse_types(type_system)


def _name(value: int | str | None) -> str:
    return "" if value is None else str(value)


def _range(asked: _Range | None) -> tuple[int, int] | None:
    if asked and asked.begin > asked.end:
        raise RequestError(f'The request\'s "metadata.range" ends before it begins. {_REMEDY}')
    return None if asked is None or asked.end < 0 else (max(asked.begin, 0), asked.end)


def _tags(tagsets: list[_Tagset], feature: _Feature) -> tuple[str, ...] | None:
    """An empty tagset is none: INCEpTION's templates come with some."""
    for tagset in tagsets:
        if tagset.targets is None or feature in tagset.targets:
            return tuple(tag if isinstance(tag, str) else tag.tag for tag in tagset.tags) or None
    return None
