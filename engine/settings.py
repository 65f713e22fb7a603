"""How a setting is declared. Its widget, flag, validation and docs row all derive from that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from sketchfit.engine.errors import InputError

Kind = Literal["choice", "switch", "whole", "number", "text", "wholes", "numbers"]


@dataclass(frozen=True, eq=False)
class Setting:
    """Attached to a field with `Annotated`; the field gives the type and the default."""

    label: str
    help: str
    symbol: str = ""
    low: float = -math.inf
    high: float = math.inf
    positive: bool = False  # zero itself is not allowed
    slider: tuple[float, float] | None = None  # the usual range; typed values may pass it
    log: bool = False  # a log slider whose `low` is 0 has an "off" end
    automatic: str = ""  # what None means
    live: bool = True  # a change mid-run carries on from the current weights
    group: Literal["model", "training", "advanced", "hidden"] = "model"
    # It applies only while each of these settings has one of these values. Giving it alone
    # implies the first: `degree=3` means a polynomial.
    when: Mapping[str, tuple[object, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Declaration:
    """One setting of one class, as the window, the command line and the docs see it."""

    name: str
    kind: Kind
    default: Any
    choices: tuple[str, ...]
    optional: bool
    setting: Setting

    @property
    def flag(self) -> str:
        return flag(self.name)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def typed(value: object, digits: int = 6) -> str:
    """A setting's value as it would be typed."""
    if isinstance(value, tuple):
        return ",".join(typed(item, digits) for item in value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return "auto" if value is None else str(value)


class Settings(BaseModel):
    """An immutable, validated group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    title: ClassVar[str]

    def __init__(self, /, **given: Any) -> None:
        declared = declarations(type(self))
        for name, value in list(given.items()):
            if name not in declared:
                known = ", ".join(map(flag, declared))
                raise InputError(f"{flag(name)} does not apply to {self.title}, which has {known}.")
            given[name] = _plain(value, declared[name].kind)
            if given[name] not in (None, "") and given[name] is not False:
                for other, values in declared[name].setting.when.items():
                    if declared[other].default not in values:
                        given.setdefault(other, values[0])
        try:
            super().__init__(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name, reason = str(first["loc"][0]), first["msg"].replace("Input should", "it should")
            raise InputError(f"{flag(name)} cannot be {given[name]!r}: {reason}.") from None
        for name in given:
            _check_range(declared[name], getattr(self, name))

    def changed(self, **changes: Any) -> Self:
        return type(self)(**{**self.values(), **changes})

    def values(self) -> dict[str, Any]:
        return dict(self.__dict__)

    def applies(self, name: str) -> bool:
        """Whether the setting has any effect, given the others."""
        conditions = declarations(type(self))[name].setting.when
        return all(getattr(self, other) in values for other, values in conditions.items())

    def differences(self, other: Self) -> list[str]:
        return [name for name, value in self.values().items() if getattr(other, name) != value]


@cache
def declarations(group: type[Settings]) -> dict[str, Declaration]:
    found = {}
    for name, info in group.model_fields.items():
        (setting,) = [item for item in info.metadata if isinstance(item, Setting)]
        is_union = get_origin(info.annotation) in (Union, UnionType)
        options = get_args(info.annotation) if is_union else (info.annotation,)
        (value_type,) = [option for option in options if option is not NoneType]
        choices = get_args(value_type) if get_origin(value_type) is Literal else ()
        kind = "choice" if choices else _KINDS[value_type]
        found[name] = Declaration(name, kind, info.default, choices, NoneType in options, setting)
    return found


_KINDS: dict[Any, Kind] = {
    bool: "switch",
    int: "whole",
    float: "number",
    str: "text",
    tuple[int, ...]: "wholes",
    tuple[float, ...]: "numbers",
}


def _plain(value: Any, kind: Kind) -> Any:
    """Accept numpy values, and a list of numbers as typed ("8,8") or as one bare number."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if kind not in ("wholes", "numbers") or value is None:
        return value
    if isinstance(value, str):
        return tuple(value.replace(",", " ").split())
    return tuple(np.ravel(np.array(value, dtype=object)))


def _check_range(declared: Declaration, value: Any) -> None:
    setting = declared.setting
    for number in value if isinstance(value, tuple) else [value]:
        if not isinstance(number, int | float):
            continue
        if setting.positive and number <= 0:
            need = "above 0"
        elif number < setting.low:
            need = f"at least {setting.low:,}"
        elif number > setting.high:
            need = f"at most {setting.high:,}"
        else:
            continue
        each = "each " * isinstance(value, tuple)
        raise InputError(f"{declared.flag} must {each}be {need}, not {number:,}.")
