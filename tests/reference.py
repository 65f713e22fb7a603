"""The public files with published answers, which live beside the checkout."""

import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"


def reference_file(name):
    if not FOLDER.is_dir():
        reason = "the reference data is not in ../shared/data"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return FOLDER / name
