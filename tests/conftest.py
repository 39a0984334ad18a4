import json
import lzma
import os
from pathlib import Path

import pytest

from program import PROGRAM, ROOT

os.environ["SPILLWAY_CACHE"] = str(ROOT / "build/cache")
os.environ["SPILLWAY"] = PROGRAM
os.environ["PYTHONPATH"] = str(ROOT / "python")

NO_DATA = "needs the public models; set SPILLWAY_TEST_DATA to their folder"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "slow":
            item.add_marker(pytest.mark.slow)


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    count = sum(NO_DATA in str(report.longrepr) for report in skipped)
    terminalreporter.write_line(f"{count} tests were skipped for want of the public models")


@pytest.fixture
def write(tmp_path):
    """Saves a text, or anything else as JSON, and returns its path."""

    def written(name, text):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
        return tmp_path / name

    return written


@pytest.fixture(scope="session")
def data():
    """Public models and measurements, which are not part of the repository."""
    folder = Path(os.environ.get("SPILLWAY_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "models/facts.csv").exists():
        pytest.skip(NO_DATA)
    return folder


@pytest.fixture(scope="session")
def public_model(data, tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("models")

    def find(name):
        path = data / "models" / name
        if path.suffix != ".xz":
            return path
        target = unpacked / path.stem
        if not target.exists():
            target.write_bytes(lzma.decompress(path.read_bytes()))
        return target

    yield find
    for file in unpacked.iterdir():
        file.unlink()
