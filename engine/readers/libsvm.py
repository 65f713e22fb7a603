"""LIBSVM's sparse text: `label 1:value 4:value`, where a feature that is not listed is zero."""

import re
from array import array
from dataclasses import replace

import numpy as np

from sketchfit.engine.data.cells import quoted
from sketchfit.engine.data.columns import Column
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.grid import check_size
from sketchfit.engine.readers.roles import table_from
from sketchfit.engine.readers.text import Text

_LINE = re.compile(r"[^\s:]+(?:\s+qid:\d+)?((?:\s+\d{1,9}:[^\s:]+)*)", re.ASCII)
_TIME = re.compile(r"\s+\d\d?:\d\d")


def is_libsvm(start: str) -> bool:
    lines = [line for raw in start.split("\n")[:30] if (line := raw.partition("#")[0].strip())]
    numeric = [line for line in lines if not re.search(r"[^-+.:\d\seEqid]", line)]
    pairs = [match[1] for match in map(_LINE.fullmatch, numeric) if match and match[1]]
    # "3 10:30" is more likely a time of day than feature 10.
    return 2 * len(pairs) > len(lines) and not all(map(_TIME.fullmatch, pairs))


def read_libsvm(text: Text) -> Table:
    labels, values, places, counts = array("d"), array("d"), array("i"), array("i")
    widest = 0
    for number, line in text.lines():
        if not (line := line.partition("#")[0].strip()):
            continue
        try:
            if not (match := _LINE.fullmatch(line)):
                raise ValueError
            parts = match[1].replace(":", " ").split()
            indices = list(map(int, parts[::2]))
            if len(set(indices)) < len(indices):
                raise ValueError
            labels.append(float(line.split(None, 1)[0]))
            values.extend(map(float, parts[1::2]))
        except ValueError:
            raise InputError(
                f"Line {number:,} is not one label followed by distinct index:value pairs: "
                f"{quoted(line)}. Mend or remove that line."
            ) from None
        places.extend(indices)
        counts.append(len(indices))
        if (indices and max(indices) > widest) or len(labels) % 10_000 == 0:
            widest = max(widest, *indices, 0)
            check_size(len(labels), widest + 1)
    first = min(1, min(places, default=1))  # scikit-learn counts from 0
    check_size(len(labels), widest + 1)
    by_feature = np.zeros((widest + 1 - first, len(labels)))
    by_feature[np.asarray(places) - first, np.repeat(np.arange(len(labels)), counts)] = values
    columns = [Column(f"c{j}", "number", column) for j, column in enumerate(by_feature, first)]
    columns.append(Column("label", "number", np.array(labels)))
    table = table_from(text.name, columns, options=ReadingOptions(encoding=text.encoding))
    return replace(table, stated_target="label", sparse=True)
