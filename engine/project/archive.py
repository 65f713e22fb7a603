"""Reading a project's zip file, within limits."""

import math
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from sketchfit.engine.export.records import Damaged, check_size, parse, require
from sketchfit.engine.project import contents
from sketchfit.engine.project.schema import ArrayRecord, ProjectFile

_CHUNK = 2**24


class Archive:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    check_size(sum(m.file_size for m in archive.infolist()), contents.MAX_BYTES)
                    index = _member(archive, contents.INDEX).tobytes()
                    # A newer version may be laid out differently, so its index comes first.
                    self.index = parse(index, ProjectFile, "project", contents.FORMAT_VERSION)
                    pools = {n: _member(archive, contents.pool_member(n)) for n in contents.POOLS}
            except (zipfile.BadZipFile, zlib.error, EOFError, OSError, *_ZIP_ERRORS):
                raise Damaged("its zip archive is cut short or broken") from None
        pools["bool"] = np.minimum(pools["bool"], 1)
        self._pools = {}
        for name, kind in contents.POOLS.items():
            require(len(pools[name]) % kind.itemsize == 0, "its arrays are cut short")
            self._pools[name] = pools[name].view(kind).astype(name, copy=False)

    def array(self, record: ArrayRecord, kind: str = "", dimensions: int | None = None) -> Any:
        """A view, so that many records of one stretch of a pool take no more memory."""
        pool, size = self._pools[record.type], math.prod(record.shape)
        require(record.start + size <= len(pool), "its arrays are cut short")
        require(kind in ("", record.type), "an array is of the wrong type")
        fits = dimensions in (None, len(record.shape)) and sum(record.shape) <= 2**32
        require(fits and math.prod(filter(None, record.shape)) <= 2**32, "an array is misshapen")
        return pool[record.start : record.start + size].reshape(record.shape)


# What `zipfile` raises for a name, an offset or a feature that makes no sense to it.
_ZIP_ERRORS = (UnicodeError, OverflowError, NotImplementedError)


def _member(archive: zipfile.ZipFile, name: str) -> np.ndarray[Any, Any]:
    require(name in archive.namelist(), f"it has no {name}")
    info = archive.getinfo(name)
    plain = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    require(plain and not info.flag_bits & 1, "it is encrypted, or packed in an unusual way")
    require(0 <= info.header_offset < contents.MAX_BYTES, "its zip archive is broken")
    if name == contents.INDEX or info.compress_type != zipfile.ZIP_STORED:
        check_size(info.file_size, contents.MAX_PACKED_BYTES)
    content = np.empty(info.file_size, np.uint8)
    with archive.open(info) as member:
        for first in range(0, len(content), _CHUNK):
            wanted = min(_CHUNK, len(content) - first)
            part = member.read(wanted)
            require(len(part) == wanted, "its zip archive is cut short")
            content[first : first + wanted] = np.frombuffer(part, np.uint8)
    return content
