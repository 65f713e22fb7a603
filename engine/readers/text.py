"""A text file as blocks of whole lines."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Progress

BLOCK = 2 * 2**20
LONGEST_LINE = 16 * 2**20


@dataclass
class Text:
    name: str
    stream: TextIO  # every kind of line end reads as "\n"
    size: int  # roughly, in characters
    progress: Progress
    encoding: str | None = None
    path: Path | None = None
    done: int = 0

    def report(self) -> None:
        self.progress(0.9 * min(1.0, self.done / max(1, self.size)))

    def read(self, size: int) -> str:
        """About `size` characters, up to the end of a line that is not inside quotes."""
        block = self.stream.read(size) + self._line()
        if '"' in block and block.count('"') % 2:
            more: list[str] = []
            while len(more) < 1000 and (line := self._line()):
                more.append(line)
                if line.count('"') % 2:
                    break
            block += "".join(more)
        return block

    def blocks(self, size: int = BLOCK) -> Iterator[str]:
        while block := self.read(size):
            self.report()
            yield block
            self.done += len(block)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        number = 0
        for block in self.blocks(BLOCK // 32):
            for line in block.removesuffix("\n").split("\n"):
                number += 1
                if line := line.strip().lstrip("\ufeff"):
                    yield number, line

    def peek(self) -> str:
        start = self.stream.read(2**16)
        self.stream.seek(0)
        return start.lstrip("\ufeff")

    def _line(self) -> str:
        line = self.stream.readline(LONGEST_LINE)
        if len(line) == LONGEST_LINE:
            raise InputError(
                "One line is over 16 MB long. Save the table with a line for each row."
            )
        return line


def unwatched(share: float) -> None:
    """The progress callback when nobody is looking."""


def pasted_text(text: str, progress: Progress = unwatched) -> Text:
    return Text("Pasted data", io.StringIO(text, newline=None), len(text), progress)


def open_text(path: Path, encoding: str | None, progress: Progress) -> Text:
    encoding = encoding or _encoding_of(path, progress)
    try:
        stream = path.open(encoding=encoding)
    except LookupError:
        raise InputError(
            f"There is no text encoding called {encoding}. Try utf-8, utf-16 or cp1252."
        ) from None
    return Text(path.name, stream, path.stat().st_size, progress, encoding, path)


def _is_wide(sample: bytes) -> bool:
    return 20 * sample.count(b"\0", 0, 4096) > min(len(sample), 4096)


def _encoding_of(path: Path, progress: Progress) -> str:
    """Judged on the first stretch of the file that is not plain ASCII."""
    with path.open("rb") as file:
        while sample := file.read(2**18):
            progress(0.0)
            if not sample.isascii() or _is_wide(sample):
                # End on a whole character: a pair of bytes in UTF-16, a whole line otherwise.
                sample += b"" if _is_wide(sample) else file.readline(LONGEST_LINE)
                break
        else:
            return "utf-8"
    from charset_normalizer import from_bytes

    usual = ["utf_16", "utf_16_le", "utf_16_be"] if _is_wide(sample) else ["utf_8", "cp1252"]
    matches = from_bytes(sample, cp_isolation=usual, threshold=1.0)
    # Text that is valid UTF-8 is UTF-8, however odd its symbols look.
    match = min(matches, key=lambda m: m.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            "This is not a table in a known format, nor text in UTF-8, UTF-16 or cp1252. "
            "Save it as CSV, or name its encoding with --encoding."
        )
    return match.encoding.replace("_", "-")
