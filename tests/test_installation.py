"""The package as users get it. Its dependencies are borrowed from this environment."""

import json
import os
import runpy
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


@pytest.mark.parametrize(
    ("system", "has_cpu_build", "present", "is_said"),
    [
        ("linux", False, None, True),
        ("linux", False, "2.1.0", True),
        ("linux", False, "{locked}", False),
        ("linux", False, "{locked}+cpu", False),
        ("linux", True, None, False),
        ("darwin", False, None, False),
        ("win32", False, None, False),
    ],
)
def test_the_cuda_build_is_announced_before_it_is_fetched_and_only_then(
    tmp_path, monkeypatch, capsys, system, has_cpu_build, present, is_said
):
    monkeypatch.setenv("MAILLON_VENV", str(tmp_path))
    (tmp_path / "pyvenv.cfg").touch()
    if present:
        locked = (ROOT / "requirements.lock").read_text("utf-8").split("\ntorch==")[1].split()[0]
        name = f"torch-{present.format(locked=locked)}.dist-info"
        (tmp_path / "lib/python3/site-packages" / name).mkdir(parents=True)
    script, said = runpy.run_path(str(ROOT / "run.py")), []

    def uv(command, **_):
        said.append(capsys.readouterr().err)
        return int("--torch-backend" in command and not has_cpu_build)

    with monkeypatch.context() as machine:
        machine.setattr("shutil.which", lambda *_, **__: "uv")
        machine.setattr(subprocess, "call", uv)
        machine.setattr(sys, "platform", system)
        script["install"]("learning")
    assert len(said) == (1 if has_cpu_build else 2)
    assert ("CUDA" in "".join(said) + capsys.readouterr().err) == is_said
    if is_said:
        assert all(words in said[1] for words in ("CUDA", "5 GB", "Ctrl-C", "--no-learning"))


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
