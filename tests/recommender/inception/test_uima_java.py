"""Apache UIMA's own deserialiser is what reads our XMI inside INCEpTION."""

import os
import subprocess
from pathlib import Path

import cassis
import pytest
from inception import ARC, make_cas, predict_request, type_system
from projects import Project
from samples import DIALOGUE, rich_document, span_of

import glozz_io

TEXT = "😀\t<&>\r\n" + DIALOGUE


@pytest.mark.skipif(
    not os.environ.get("UIMA_CLASSPATH"), reason="UIMA_CLASSPATH does not name uimaj-core"
)
def test_replies_and_files_load_in_java(client, shipped, tmp_path):
    marked = [(span_of(TEXT, "la gare"), None), (span_of(TEXT, "elle"), None)]
    requests = [
        ("chains", predict_request(make_cas(TEXT))),
        ("mentions", predict_request(make_cas(TEXT), feature="sorte")),
        ("chains", predict_request(make_cas(TEXT, marked), ARC)),
    ]
    cases = [
        (type_system(), client.post(f"/{form}/predict", json=request).json["document"].encode())
        for form, request in requests
    ]
    glozz_io.write(shipped.annotate("\x01" + TEXT), tmp_path / "t.xmi")
    cases.append((cassis.load_dkpro_core_typesystem(), (tmp_path / "t.xmi").read_bytes()))
    project = Project(rich_document())
    cases.append((project.types, project.source("école")))
    paths = []
    for number, (types, xmi) in enumerate(cases):
        paths += [tmp_path / f"{number}.xml", tmp_path / f"{number}.xmi"]
        paths[-2].write_text(types.to_xml(), "utf-8")
        paths[-1].write_bytes(xmi)
    command = [
        "java",
        "-cp",
        os.environ["UIMA_CLASSPATH"],
        Path(__file__).with_name("LoadXmi.java"),
    ]
    result = subprocess.run([*command, *paths], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert set(result.stdout.splitlines()) >= {
        *("0 Maillon le musée", "1 Maillon elle", "2 Lien la gare", "3 CoreferenceLink le musée"),
        *("4 Mention son toit", "4 Expletive il", "4 Bridging elle"),
    }
