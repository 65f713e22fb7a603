"""Settings that a user asked for, laid over those of an example, the window or the defaults."""

from collections.abc import Mapping
from typing import Any

from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import declarations, flag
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
