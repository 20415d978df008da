"""A project's documents as INCEpTION holds them, to be edited with cassis and sent or exported."""

import io
import json
import zipfile

import cassis
from inception import suggestions
from samples import zipped

from glozz_io.formats.inception import layers
from glozz_io.formats.inception.project import project_zip


class Project:
    def __init__(self, *documents, content=None):
        content = content or project_zip(documents, "p", "http://h/chains")
        self.archive = zipfile.ZipFile(io.BytesIO(content))
        self.settings = json.loads(self.archive.read("exportedproject.json"))
        self.layers = {layer["name"]: layer for layer in self.settings["layers"]}
        self.types = cassis.load_dkpro_core_typesystem()
        for layer in (layer for layer in self.layers.values() if not layer["built_in"]):
            created = self.types.create_type(layer["name"])
            for feature in layer["features"]:
                self.types.create_feature(created, feature["name"], feature["type"])
            for end in (layers.SOURCE, layers.TARGET) if layer["attach_type"] else ():
                self.types.create_feature(created, end, layer["attach_type"]["name"])
        self.types.create_feature(layers.MENTION, layers.PREDICTED, "uima.cas.Boolean")
        self.types.create_feature(layers.BRIDGING, layers.PREDICTED, "uima.cas.Boolean")
        self.types.create_feature(layers.MENTION, "entity_score", "uima.cas.Double")
        self.types.create_feature(layers.MENTION, "entity_score_explanation", "uima.cas.String")

    @classmethod
    def of(cls, path):
        return cls(content=path.read_bytes())

    def source(self, name):
        return self.archive.read(f"source/{name}.xmi")

    def open(self, name):
        return cassis.load_cas_from_xmi(self.source(name).decode(), self.types)

    def request(self, *versions, user="anna", layer=layers.MENTION, feature=layers.ENTITY):
        documents = [
            {"xmi": cas.to_xmi(), "documentId": number, "userId": user}
            for number, cas in enumerate(versions)
        ]
        metadata = {"layer": layer, "feature": feature, "projectId": 1}
        body = {"metadata": metadata, "typeSystem": self.types.to_xml()}
        return body | {"documents": documents, "document": documents[0]}

    def suggested(self, client, cas, layer=layers.MENTION, feature=layers.ENTITY):
        reply = client.post("/chains/predict", json=self.request(cas, layer=layer, feature=feature))
        assert reply.status_code == 200, reply.text
        return suggestions(reply.json["document"], layer, self.types)

    def export(self, name, finished, curated=None):
        """`finished` holds each annotator's CAS. Curation drops the layers that are disabled."""
        file = f"{name}.xmi"
        settings = {
            "source_documents": [{"name": file, "state": "CURATION_FINISHED" * bool(curated)}],
            "annotation_documents": [
                {"name": file, "user": u, "state": "FINISHED"} for u in finished
            ],
        }
        files = {f"annotation/{file}/{u}.json": cas.to_json() for u, cas in finished.items()}
        if curated:
            for layer in (layers.ORIGINAL, layers.UTTERANCE):
                for item in list(curated.select(layer)):
                    curated.remove(item)
            files[f"curation/{file}/CURATION_USER.zip"] = zipped({"a.xmi": curated.to_xmi()})
        files |= {f"source/{file}": self.source(name), "exportedproject.json": json.dumps(settings)}
        return zipped(files)


def mention_at(cas, span):
    return next(item for item in cas.select(layers.MENTION) if (item.begin, item.end) == span)


def draw(cas, span, label=None):
    item = cas.typesystem.get_type(layers.MENTION)(begin=span[0], end=span[1], entity=label)
    cas.add(item)
    return item


def link(cas, source, target, label):
    ends = {layers.SOURCE: source, layers.TARGET: target}
    arc = cas.typesystem.get_type(layers.BRIDGING)
    cas.add(arc(begin=target.begin, end=target.end, label=label, **ends))
