import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import glozz_io
from maillon.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("MAILLON_EXAMPLES", 24)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not os.environ.get("CI"):
        pytest.skip("trains for a long time; set CI=true to run it")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MAILLON_DATA_DIR", str(tmp_path / "default-data"))


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("MAILLON_CORPORA"):
        pytest.skip("MAILLON_CORPORA does not name the folder of real corpora")
    return Path(os.environ["MAILLON_CORPORA"])


@pytest.fixture(scope="session")
def dev(corpora):
    return glozz_io.read(corpora / "ancor-tei/dev", on_diagnostic=lambda _: None)


@pytest.fixture(scope="session")
def shipped():
    import model

    return model.load()


@pytest.fixture(scope="session")
def client(shipped, tmp_path_factory):
    import recommender

    return recommender.create_app(
        shipped, tmp_path_factory.mktemp("unused"), learning=False
    ).test_client()


@pytest.fixture(scope="session")
def remembering(tmp_path_factory):
    """The shipped model, which runs its trunk over dev once for all the tests."""
    import model
    from model.engines.state_cache import StateCache

    loaded = model.load()
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    cache = StateCache(common / "states", megabytes=500)
    loaded.predictor = replace(loaded.predictor, cache=cache)
    return loaded


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def read_file(tmp_path):
    """Saves files, and reads the first. The diagnostics are in `read_file.said`."""

    def read(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = []
        documents = glozz_io.read(
            tmp_path / next(iter(files)), on_diagnostic=found.append, **options
        )
        read.said = "\n".join(map(str, found)).replace(f"{tmp_path}{os.sep}", "")
        return documents[0] if len(documents) == 1 else documents

    return read


@pytest.fixture
def maillon(capfd, tmp_path, monkeypatch):
    """Runs the command in this process, in `tmp_path`. Gives exit code, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capfd.readouterr()

    return run
