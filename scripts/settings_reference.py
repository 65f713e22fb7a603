"""Write docs/settings.md from the settings' declarations."""

import math
from pathlib import Path

from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import Declaration, Settings, declarations, typed
from sketchfit.ui.cli.options import default_text

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
_OPENING = """\
# Settings

<!-- Written by scripts/settings_reference.py. Change a setting where it is declared. -->

A setting has one name everywhere: `--log-target` on the [command line](command-line.md) is
`log_target=True` in Python. A default given in words is chosen for you; ask for it with `auto`, or
`None` in Python. Changing a setting marked ↺ starts training again, and so does any change to the
number of weights. After other changes, training carries on from the current weights.
"""


def values(declared: Declaration) -> str:
    setting = declared.setting
    if declared.choices:
        return ", ".join(declared.choices)
    if declared.kind in ("switch", "text"):
        return {"switch": "on, off", "text": "text"}[declared.kind]
    limits = (
        ["> 0"] if setting.positive else [f"≥ {_limit(setting.low)}"] * (setting.low > -math.inf)
    )
    limits += [f"≤ {_limit(setting.high)}"] * (setting.high < math.inf)
    return ("a list, each " if declared.kind.endswith("s") else "") + ", ".join(limits)


def _limit(number: float) -> str:
    return f"{number:,}" if isinstance(number, int) and number < 10**10 else f"{number:g}"


def table(group: type[Settings], flags: bool = True) -> list[str]:
    lines = ["| Setting | In the window | Meaning | Values | Default |", "| --- " * 5 + "|"]
    for name, declared in sorted(
        declarations(group).items(), key=lambda item: item[1].setting.group != "model"
    ):
        setting = declared.setting
        needs = " and ".join(
            f"`{other}` is {' or '.join(map(typed, wanted))}"
            for other, wanted in setting.when.items()
        )
        cells = [
            f"`{declared.flag if flags else name}`" + " ↺" * (flags and not setting.live),
            "" if setting.group == "hidden" else f"{setting.label} {setting.symbol}".strip(),
            setting.help + (f" Applies when {needs}." if needs else ""),
            values(declared),
            default_text(declared),
        ]
        escaped = (cell.replace("|", r"\|").replace("*", r"\*") for cell in cells)
        lines.append(f"| {' | '.join(escaped)} |")
    return lines


def page() -> str:
    lines = [_OPENING]
    for name, kind in MODELS.items():
        lines += [f"## {kind.title[0].upper()}{kind.title[1:]}", ""]
        lines += [f"`--model {name}`, or `{kind.__name__}` in Python."]
        if kind.watchable:
            start = ", ".join(f"`{key}` {typed(value)}" for key, value in kind.watchable.items())
            lines += [f"So that it can be watched, the window starts it with {start}."]
        lines += ["", *table(kind), ""]
    lines += ["## Generated data", "", "The window's Data panel, or `Recipe` in Python.", ""]
    return "\n".join([*lines, *table(Recipe, flags=False), ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
