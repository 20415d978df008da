"""The package as users get it. Its dependencies are borrowed from this environment."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from inception import cas_of, labels, make_cas, predict_request, suggestions, train_request
from processes import MAILLON, serving
from samples import DIALOGUE, campaign, span_of

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not os.environ.get("CI"), reason="builds a wheel; set CI=true to run it")
@pytest.mark.skipif(os.name == "nt", reason="borrows the libraries by their POSIX paths")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_serves_once_installed_outside_the_checkout(tmp_path, origin):
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    uv = [sys.executable, "-m", "uv", "--quiet"]
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
        source = next(tmp_path.glob("maillon-*.whl"))
    subprocess.run([*uv, "pip", "install", "--python", python, "--no-deps", source], check=True)
    site = next((tmp_path / "venv").glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    where = subprocess.check_output(
        [python, "-c", "import model; print(model.__file__)"], cwd=tmp_path
    )
    assert where.decode().startswith(str(site))
    with serving(tmp_path, command=tmp_path / "venv/bin/maillon") as server:
        assert server.call("/")[0] == 200
        _, body = server.call("/chains/predict", predict_request(make_cas(DIALOGUE)))
    assert labels(suggestions(json.loads(body)["document"]))[span_of(DIALOGUE, "elle")] == "gare #5"


def test_without_torch_it_serves_stores_and_says_what_learning_needs(tmp_path, monkeypatch):
    hidden = "import sys; sys.modules.update(torch=None, transformers=None, wordfreq=None)"
    (tmp_path / "sitecustomize.py").write_text(hidden, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with serving(tmp_path) as server:
        assert server.call("/chains/predict", predict_request(make_cas(DIALOGUE)))[0] == 200
        assert server.call("/chains/train", train_request(map(cas_of, campaign(1))))[0] == 204
        assert "Learning needs torch" in server.log.read_text("utf-8", "replace")
    command = [MAILLON, "retrain", "data", "-o", "m"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.startswith("error: Learning needs torch")) == (1, True)
