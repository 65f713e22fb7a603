"""The options that several commands share. A model's are made from its declared settings."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import click

from sketchfit.engine.data.selection import MISSING_RULES
from sketchfit.engine.models.overrides import parsed
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import Declaration, declarations, typed

PATH = click.Path(path_type=Path, readable=False)  # whatever opens it reports what is wrong
_PLACEHOLDERS = {"whole": "N", "number": "X", "text": "TEXT", "wholes": "N,N", "numbers": "X,X"}


class Option(click.Option):
    """An option that `--help` lists under a heading. It is None unless it is given."""

    def __init__(self, heading: str, flags: str, about: str, **details: Any) -> None:
        super().__init__(flags.split(), help=about, default=None, **details)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(getattr(option, "heading", "Options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


def with_options(*groups: Callable[[], list[Option]]) -> Callable[[click.Command], click.Command]:
    def add(command: click.Command) -> click.Command:
        command.params += [option for group in groups for option in group()]
        return command

    return add


def reading_options() -> list[Option]:
    heading = "Reading (each is worked out from the file unless given)"
    return [
        Option(heading, "--sheet", "A workbook's sheet, by name or number.", metavar="NAME"),
        Option(heading, "--encoding", "Such as utf-8, utf-16 or cp1252.", metavar="NAME"),
        Option(heading, "--delimiter", "One character, or tab or space.", metavar="CHAR"),
        Option(heading, "--decimal", "A point or a comma.", metavar="CHAR"),
        Option(heading, "--header/--no-header", "Whether the first row names the columns."),
        Option(heading, "--skip-rows", "Lines above the header.", type=int, metavar="N"),
        Option(heading, "--day-first/--month-first", "How to read a date such as 01/02/2024."),
    ]


def data_options() -> list[Option]:
    return [
        Option("Data", "--example", "An example in place of FILE.", metavar="NAME"),
        Option(
            "Data",
            "--target",
            "The column to predict. Default: one named target, label, class or y, else the last.",
            metavar="NAME",
        ),
        Option("Data", "--features", "The columns to learn from. Default: all.", metavar="A,B"),
        Option(
            "Data",
            "--missing",
            "auto drops incomplete rows if 75% remain, and otherwise fills the gaps.",
            type=click.Choice(MISSING_RULES),
        ),
        Option("Data", "--test", "A second file, of rows to hold out.", type=PATH, metavar="FILE"),
        Option(
            "Data", "--test-share", "Hold out this share, such as 0.2.", type=float, metavar="X"
        ),
    ]


@cache
def declared_by() -> dict[str, dict[str, Declaration]]:
    """For each setting's name, its declaration in each model that has it."""
    found: dict[str, dict[str, Declaration]] = {}
    for model, kind in MODELS.items():
        for name, declared in declarations(kind).items():
            found.setdefault(name, {})[model] = declared
    return found


def model_options() -> list[Option]:
    options = [
        Option(
            "Every model",
            "--model",
            "Default: linear for a target of numbers, logistic for classes.",
            type=click.Choice(list(MODELS)),
        )
    ]
    for name, models in declared_by().items():
        heading = "Every model" if len(models) == len(MODELS) else f"For {', '.join(models)}"
        first = next(iter(models.values()))
        about = _about(models)
        if first.kind == "switch":
            opposite = name[3:] if name.startswith("no_") else f"no_{name}"
            flags = f"{first.flag}/--{opposite.replace('_', '-')} {name}"
            options.append(Option(heading, flags, about))
        else:
            choices = dict.fromkeys(c for each in models.values() for c in each.choices)
            placeholder = f"[{'|'.join(choices)}]" if choices else _PLACEHOLDERS[first.kind]
            options.append(Option(heading, f"{first.flag} {name}", about, metavar=placeholder))
    return options


def _about(models: dict[str, Declaration]) -> str:
    """Where models differ, each meaning and each default names its models."""

    def by_model(text_of: Callable[[Declaration], str]) -> list[str]:
        texts: dict[str, list[str]] = {}
        for model, declared in models.items():
            texts.setdefault(text_of(declared), []).append(model)
        if len(texts) == 1:
            return list(texts)
        return [f"{text} ({', '.join(names)})" for text, names in texts.items()]

    about = ". ".join(by_model(lambda declared: declared.setting.help.removesuffix(".")))
    defaults = "; ".join(by_model(default_text))
    return f"{about}." if defaults in ("", "off") else f"{about}. Default: {defaults}."


def default_text(declared: Declaration) -> str:
    return declared.setting.automatic if declared.default is None else typed(declared.default)


def setting_value(name: str, text: object) -> object:
    """A setting that any model leaves automatic can be typed as `auto`."""
    declared = max(declared_by()[name].values(), key=lambda each: each.optional)
    return parsed(declared, text) if isinstance(text, str) else text
