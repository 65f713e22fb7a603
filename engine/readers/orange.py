"""Orange's .tab: a row of names, a row of types and a row of roles, then the data."""

import re
from dataclasses import replace

from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.readers.body import Body
from sketchfit.engine.readers.delimited import gather_rest
from sketchfit.engine.readers.dialect import split_rows
from sketchfit.engine.readers.layout import Layout
from sketchfit.engine.readers.roles import table_from_grid
from sketchfit.engine.readers.text import Text

_TYPE = re.compile(r"|c|continuous|d|discrete|s|string|text|t|time|numeric|categorical")
_ROLE = re.compile(r"|c|class|m|meta|i|ignore|w|weight|\S+=.*")


def is_orange(start: str) -> bool:
    _, types, roles = (line.split("\t") for line in [*start.split("\n", 3), "", ""][:3])
    named_types = [kind for kind in types if kind and _TYPE.fullmatch(kind.strip())]
    return (
        len(types) > 1
        and bool(named_types)
        and all(_TYPE.fullmatch(kind.strip()) or " " in kind for kind in types)
        and all(_ROLE.fullmatch(role.strip().partition(" ")[0]) for role in roles)
        and (len(named_types) > 1 or "class" in roles)
        and any(role.strip() in ("", "class", "meta") for role in roles)
    )


def read_orange(text: Text, options: ReadingOptions) -> Table:
    head = "".join(text.stream.readline() for _ in range(3)).lstrip("\ufeff")
    names, types, roles = [*(row.texts for row in split_rows(head, 1, "\t")), [], []][:3]
    while len(names) > 1 and not names[-1]:
        names.pop()
    body = Body(Layout(0, len(names), len(names), names))
    block = text.read(2**15)
    body.add(split_rows(block, 4, "\t"))
    gather_rest(text, body, 4 + block.count("\n"), "\t", options.decimal)
    names[:] = [name or f"c{j}" for j, name in enumerate(names, 1)]  # keep every column's place
    discrete = {j for j, kind in enumerate(types) if kind in ("d", "discrete") or " " in kind}
    found = replace(options, encoding=text.encoding, delimiter="\t")
    table = table_from_grid(text.name, body.grid(), found, text.progress, discrete)
    columns, target = list(table.columns), None
    for j, column in enumerate(columns):
        flags = set(roles[j].split()) if j < len(roles) else set()
        if flags & {"c", "class"} and target is None:
            target = column.name
        elif flags & {"c", "class", "m", "meta", "i", "ignore", "w", "weight"}:
            columns[j] = replace(column, left_out="marked in the file as not a feature")
        elif types[j : j + 1] in (["s"], ["string"], ["text"]):
            columns[j] = replace(column, left_out="marked in the file as text")
    return replace(table, columns=tuple(columns), stated_target=target)
