"""Fixtures for the tests that need real datasets or a browser. They skip, except in CI."""

import os
import shutil
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
SHARED = Path(__file__).parents[2] / "shared" / "data"
# With this set the loaders never download, even if the folder does not exist.
os.environ["CSSNB_DATA"] = os.environ.get("CSSNB_DATA") or str(SHARED / "originals")
REAL_DATA = Path(os.environ["CSSNB_DATA"]).is_dir()


def need(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def real_data():
    """The loaders find the original files in CSSNB_DATA, so no test downloads them."""
    need(REAL_DATA, "the real datasets in the folder that CSSNB_DATA names")


@pytest.fixture(scope="session")
def shared_data():
    """A folder of reference datasets, read in place."""
    need(SHARED.is_dir(), "the reference datasets")
    return SHARED


@pytest.fixture(scope="session")
def chromium():
    """The path of a Chromium executable."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    need(path, "Chromium")
    return path
