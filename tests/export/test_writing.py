"""A write is whole or does not happen."""

import errno
import os
import subprocess
import sys

import pytest

from sketchfit.engine import InputError, LinearRegression, read_table
from sketchfit.engine.data.selection import with_test_rows
from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.export.formats import FORMATS, check_outputs
from sketchfit.engine.project import Project, load_project, save_project

KILLED = """
import os, sys
from sketchfit.engine.export.atomic import replacing
with replacing(sys.argv[1]) as file:
    file.write(b"half")
    file.flush()
    os._exit(9)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.csv").write_text("old")
    return path


def test_a_full_disk_leaves_the_old_file_and_says_why(old, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"old\.csv cannot be written: No space left"):
        write_file(old, "new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_dying_in_the_middle_leaves_the_old_file(old):
    assert subprocess.run([sys.executable, "-c", KILLED, old]).returncode == 9
    assert old.read_text() == "old"


def test_a_later_write_removes_the_draft_of_a_killed_one(old):
    subprocess.run([sys.executable, "-c", KILLED, old])
    (draft,) = old.parent.glob(".*")
    (users := old.with_name(".sketchfit-mine.part")).touch()
    write_file(old, "new")
    assert draft.exists()  # so recent that another window could be writing it
    for path in (draft, users):
        os.utime(path, (1e9, 1e9))
    write_file(old, "newer")
    assert set(old.parent.iterdir()) == {old, users}


def test_a_file_that_another_program_holds_is_left_whole(old, monkeypatch):
    def held(*paths):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(type(old), "replace", held)
    with pytest.raises(InputError, match="open in another program"):
        write_file(old, "new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_python_never_exports_over_the_files_it_learned_from(tmp_path, monkeypatch):
    text = "x,y\n1,2.5\n2,4\n3,6.5\n4,8\n"
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    table = read_table("train.csv")
    data = with_test_rows(table.dataset(), read_table("test.csv"))
    monkeypatch.chdir(tmp_path.parent)
    model = LinearRegression()
    edited = model.start(data).advance(1)
    edited.change(data=data.add([5], 10))
    cases = (model.fit(table, "y"), "train"), (model.fit(data), "test"), (edited.now(), "train")
    for fitted, name in cases:
        with pytest.raises(InputError, match="it is an input"):
            fitted.export(tmp_path / f"{name}.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == [text, text]


def test_a_project_keeps_no_path_of_its_data(tmp_path):
    (path := tmp_path / "data.csv").write_text("x,y\n1,2.5\n2,4\n")
    save_project(Project(read_table(path).dataset(), LinearRegression()), tmp_path / "p.sketchfit")
    data = load_project(tmp_path / "p.sketchfit").data
    assert (data.name, data.sources) == ("data.csv", ())


def test_what_is_read_only_is_refused(old, monkeypatch):
    for locked, cause in ((old, "it is read-only"), (old.parent, "its folder is read-only")):
        monkeypatch.setattr(
            os, "access", lambda path, mode, locked=locked: not locked.samefile(path)
        )
        with pytest.raises(InputError, match=cause):
            write_file(old, "new")
    assert old.read_text() == "old"


@posix
def test_a_link_and_the_permissions_survive(old):
    old.chmod(0o600)
    (link := old.with_name("link.csv")).symlink_to(old)
    write_file(link, "é\n")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == ("é\n".encode(), 0o600)


@posix
def test_an_input_is_protected_under_any_name(old):
    (soft := old.with_name("soft.csv")).symlink_to(old)
    (hard := old.with_name("hard.csv")).hardlink_to(old)
    for path in (old, soft, hard, old.parent / ".." / old.parent.name / old.name):
        with pytest.raises(InputError, match="it is an input"):
            check_outputs([path], [old])
    check_outputs([old.with_name("new.JSON")], [old])


def test_hopeless_paths_are_refused_before_training(tmp_path):
    (tmp_path / "folder.json").mkdir()
    for name, cause in {
        "m.pkl": r"\.onnx",
        "no/m.py": "not exist",
        "folder.json": "folder",
    }.items():
        with pytest.raises(InputError, match=cause):
            check_outputs([tmp_path / name])


@pytest.mark.parametrize("extension", FORMATS)
def test_a_diverged_run_is_never_exported(extension, make_data, tmp_path):
    fitted = LinearRegression(solver="gd", rate=50, scale="none").fit(make_data())
    with pytest.raises(InputError, match="diverged"):
        fitted.export(tmp_path / f"model{extension}")
    assert not list(tmp_path.iterdir())
