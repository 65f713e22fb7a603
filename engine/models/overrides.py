"""Settings that a user asked for, laid over those of an example, the window or the defaults."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import Declaration, declarations, flag
from sketchfit.engine.training.model import Model


def overridden(kind: type[Model], base: Mapping[str, Any], asked: Mapping[str, Any]) -> Model:
    """Whatever is asked for takes effect, or is an error: `degree` brings in a polynomial."""
    declared, wanted = declarations(kind), dict(asked)
    for name in [name for name in asked if name in declared]:
        for other, values in declared[name].setting.when.items():
            if other not in wanted and base.get(other, declared[other].default) not in values:
                wanted[other] = values[0]
    model = kind(**{**base, **wanted})
    for name in asked:
        for other, values in declared[name].setting.when.items():
            if (actual := getattr(model, other)) not in values:
                needed = "" if values == (True,) else " " + " or ".join(map(str, values))
                now = f"with {flag(other)} {actual}" if needed else "here"
                raise InputError(
                    f"{flag(name)} does not apply {now}. "
                    f"Leave it out, or use {flag(other)}{needed}."
                )
    return model


def parsed(declared: Declaration, text: str) -> object:
    """The value of what was typed. What makes no sense is left for the model to refuse."""
    if text == "auto" and declared.optional:
        return None
    if declared.kind == "switch":
        return {"on": True, "off": False}.get(text, text)
    if declared.kind in ("whole", "number"):
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return int(number) if declared.kind == "whole" and number.is_integer() else number
    return text
