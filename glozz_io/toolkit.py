"""What `recommender` uses of this package beyond its public API. These names may change."""

from glozz_io.document import COREFERENCE_TYPES, Span, is_within, set_chains
from glozz_io.files import safe_xml
from glozz_io.files.discovery import discover
from glozz_io.files.omissions import summary
from glozz_io.files.reading import LoadedFile, load_all, safe_id
from glozz_io.files.registry import READABLE, WRITABLE, known_format
from glozz_io.files.source import Options, Source
from glozz_io.files.writing import Destination, Guard
from glozz_io.formats import html_page
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.inception import example, layers, original
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, Value, parse_xmi
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.layer_reader import LayerReader
from glozz_io.formats.inception.layers import RELATION_TYPE, SOURCE, TARGET, is_coreference
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.formats.inception.project import project_zip
from glozz_io.limits import MEGABYTE
from glozz_io.pages.differences import differences_page
from glozz_io.pages.rendering import render
from glozz_io.scheme.ancor import COREFERENCE_RELATIONS, MENTION_FEATURES, new_value
from glozz_io.scheme.entity_labels import Labeller
from glozz_io.scheme.relations import relation_type
from glozz_io.text.coverage import guessed_ranges, worked_ranges, worked_words
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import WordIndex, split_lines

__all__ = [
    "COREFERENCE_RELATIONS",
    "COREFERENCE_TYPES",
    "MEGABYTE",
    "MENTION_FEATURES",
    "READABLE",
    "RELATION_TYPE",
    "SOURCE",
    "TARGET",
    "WRITABLE",
    "AnnotationBuilder",
    "Cas",
    "CasWriter",
    "Destination",
    "Guard",
    "Labeller",
    "LayerReader",
    "LoadedFile",
    "Options",
    "PreAnnotation",
    "Source",
    "Span",
    "Value",
    "WordIndex",
    "counted",
    "differences_page",
    "discover",
    "example",
    "guessed_ranges",
    "html_page",
    "is_coreference",
    "is_within",
    "known_format",
    "layers",
    "load_all",
    "new_value",
    "original",
    "parse_xmi",
    "project_zip",
    "relation_type",
    "render",
    "safe_id",
    "safe_xml",
    "set_chains",
    "split_lines",
    "summary",
    "worked_ranges",
    "worked_words",
]
