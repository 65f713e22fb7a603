"""Every file is written here, so that a failed or killed write leaves the old file whole."""

import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sketchfit.engine.errors import InputError

AnyPath = str | os.PathLike[str]

_DRAFT = ".sketchfit-{}.part"
_ABANDONED_AFTER_SECONDS = 3600  # a newer draft may be another window's, still being written


@contextmanager
def replacing(path: AnyPath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete and on the disk."""
    check_writable(path)
    target = Path(os.path.realpath(path))  # a link goes on pointing at the file
    _remove_abandoned_drafts(target.parent)
    draft = target.with_name(_DRAFT.format(secrets.token_hex(6)))
    try:
        with draft.open("xb") as file:
            if target.exists():
                with suppress(OSError):  # some disks have no permissions to set
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except PermissionError:  # Windows cannot replace a file that Excel has open
        raise _refusal(path, "it is open in another program, or protected") from None
    except OSError as error:
        raise _refusal(path, error.strerror or str(error)) from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def write_file(path: AnyPath, content: str | bytes) -> None:
    """Text is written as UTF-8."""
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def check_writable(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a path that plainly cannot be written, or that is an input under any name."""
    try:
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise _refusal(path, "its folder does not exist")
        if not os.access(target.parent, os.W_OK):
            raise _refusal(path, "its folder is read-only")
        if not target.exists():
            return
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise _refusal(path, "it is an input, which would be lost")
        if not target.is_file():
            raise _refusal(path, "it is a folder or a device")
        if not os.access(target, os.W_OK):
            raise _refusal(path, "it is read-only")
    except OSError as error:
        raise _refusal(path, error.strerror or str(error)) from None


def _remove_abandoned_drafts(folder: Path) -> None:
    """A write that was killed could not remove its own."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFT.format("[0-9a-f]" * 12)):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()


def _refusal(path: AnyPath, cause: str) -> InputError:
    return InputError(
        f"{os.fspath(path)} cannot be written: {cause}. Nothing was changed. "
        "Choose another name or folder."
    )
