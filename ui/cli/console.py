"""Writing to a terminal, a pipe or a file, whatever its encoding. Users' text stays text."""

import io
import json
import re
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from sketchfit.engine.typedefs import Progress

# Control characters start terminal escapes, and direction marks reorder what follows them.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BAR_AFTER_SECONDS = 0.4


def prepare_streams() -> None:
    """A character that the console lacks is spelt out, rather than ending the program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str, error: bool = False) -> None:
    print(*map(harmless, lines), sep="\n", file=sys.stderr if error else sys.stdout)


def say_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def say_csv(text: str) -> None:
    """A terminal is shown the text. Anything else gets it exactly, as UTF-8."""
    if sys.stdout.isatty():
        say(*text.removesuffix("\n").split("\n"))
        return
    rest = memoryview(text.encode(errors="replace"))
    while rest:  # an unbuffered stream may take only a part
        rest = rest[sys.stdout.buffer.write(rest) :]


def number(value: object, digits: int = 6) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def aligned(rows: Sequence[Sequence[str]], left: int = 1, indent: str = "  ") -> list[str]:
    """A table's lines. The first `left` columns are text; the rest are set to the right."""
    rows = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[j] + gap if j < left else gap + row[j] for j, gap in enumerate(gaps)]
        lines.append((indent + "  ".join(cells)).rstrip())
    return lines


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.combining(letter) > 0 for letter in text)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """On a terminal, a bar that appears if the work is slow and is gone when it ends."""
    shown_from, watched = time.monotonic() + _BAR_AFTER_SECONDS, sys.stderr.isatty()
    bar: Any = None

    def progress(share: float) -> None:
        nonlocal bar
        if bar is None and watched and time.monotonic() > shown_from:
            bar = stack.enter_context(_new_bar(title))
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield progress


def _new_bar(title: str) -> Any:
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn(title, markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(title, total=1)
    return bar
