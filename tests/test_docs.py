"""The docs' snippets and commands run, and their links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from sketchfit.ui.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def test_snippets_run_and_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    Path("snippets.py").write_text(code, encoding="utf-8")
    runpy.run_path("snippets.py")
    printed = capsys.readouterr().out.splitlines()
    assert set(re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)) <= set(printed)


def test_commands_succeed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for name, table in re.findall(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(table, encoding="utf-8")
    for command in re.findall(r"^\$ sketchfit (.*)", text, re.MULTILINE):
        with pytest.raises(SystemExit) as ending:
            main(shlex.split(command))
        assert ending.value.code == 0, command


def test_links_lead_to_a_file_and_its_heading(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
