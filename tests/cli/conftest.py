import json
from typing import NamedTuple

import pytest

from sketchfit.ui.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def sketchfit(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder. Text is split into words; a path or a list is not."""
    monkeypatch.chdir(tmp_path)

    def run(*parts):
        words = []
        for part in parts:
            words += (
                part.split() if isinstance(part, str) else part if type(part) is list else [part]
            )
        with pytest.raises(SystemExit) as ending:
            main([str(word) for word in words])
        return Outcome(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def train(sketchfit):
    """The report of a `train --json` that succeeds."""

    def run(*parts):
        outcome = sketchfit("train", *parts, "--json")
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.json

    return run


@pytest.fixture
def table(tmp_path):
    def write(name="table.csv", /, **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        path = tmp_path / name
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        return path

    return write
