"""Reports as lines for people to read. `--json` has everything in full."""

from typing import Any

from sketchfit.engine.data.cells import counted
from sketchfit.engine.experiments.sweep import Sweep
from sketchfit.engine.settings import typed
from sketchfit.engine.training.findings import listed
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.ui.cli.console import aligned, number

_MOST_TERMS = 40
_MOST_CLASSES = 6
_ENDINGS = {
    "converged": "Converged after",
    "step-limit": "Reached the limit of",
    "stopped": "Stopped after",
    "diverged": "Diverged after",
}
_METRICS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "log_loss": "Log loss",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R squared",
}
_FACTS = {
    "support_vectors": "Support vectors",
    "dual_objective": "Dual objective",
    "weights": "Weights",
    "k": "k, in y = k*exp(c*x)",
    "c": "c",
    "sigma": "Residual deviation",
    "log_likelihood": "Log-likelihood",
}


def training_summary(fitted: Snapshot) -> list[str]:
    report, title = fitted.report, fitted.model.title
    rows = report["rows"]
    held_out = f", {rows['test']:,} held out" if rows["test"] else ""
    chosen = [
        f"{name} {typed(value)}" for name, value in report["chosen"].items() if name != "steps"
    ]
    opening = [
        f"{title[0].upper()}{title[1:]}: {report['target']} from {listed(report['features'])}",
        f"{counted(rows['read'], 'row')} read, {rows['train']:,} trained on{held_out}.",
        *report["notes"],
        f"{_ENDINGS[report['status']]} {counted(report['steps'], 'step')}"
        + (f" ({', '.join(chosen)})" if chosen else "")
        + f". Cost {number(report['cost'])}.",
    ]
    facts = [
        [label, number(report[key])]
        for key, label in _FACTS.items()
        if isinstance(report.get(key), int | float)
    ]
    parts = [opening, _coefficients(report), aligned(facts), _metrics(report["metrics"])]
    if report["status"] == "diverged":
        parts = [opening]
    return [line for part in parts if part for line in ("", *part)][1:]


def finding_lines(fitted: Snapshot) -> list[str]:
    lines = []
    for finding in fitted.findings:
        lines.append(f"[{finding.code}] {finding.message}")
        if fix := finding.fix:
            flags = [_as_option(name, value) for name, value in fix.settings.items()]
            if fix.drop_features:
                flags.append(f"--features without {listed(fix.drop_features)}")
            lines += [f"  Try: {' '.join(flags)}"] if flags else []
    return lines


def table_summary(name: str, summary: dict[str, Any]) -> list[str]:
    columns = summary["columns"]
    rows = [
        [each["name"], each["kind"], number(each["missing"]), number(each.get("mean", ""))]
        for each in columns
    ]
    return [
        f"{name}: {counted(summary['rows'], 'row')}, {counted(len(columns), 'column')}. "
        f"The default target is {summary['target']}.",
        *summary["notes"],
        "",
        *aligned([["Column", "Kind", "Missing", "Mean"], *rows], left=2),
    ]


def sweep_summary(sweep: Sweep) -> list[str]:
    names, best = [axis.name for axis in sweep.axes], sweep.best
    rows = [[*names, "Training", "Validation", "Spread", ""]]
    for cell in sweep.cells.values():
        scores = [cell.train, cell.validation, cell.spread]
        rows.append(
            [
                *map(typed, sweep.values_at(cell.place).values()),
                *("-" if cell.trouble else number(score, 4) for score in scores),
                "best" if cell is best and sweep.varies_settings else "",
            ]
        )
    troubles = dict.fromkeys(cell.trouble for cell in sweep.cells.values() if cell.trouble)
    unfinished = sum(cell.at_limit for cell in sweep.cells.values())
    return [
        f"{sweep.metric} of {sweep.folds}-fold cross-validation on "
        f"{counted(len(sweep.data), 'training row')}, by {sweep.model.name}.",
        *sweep.data.notes,
        "",
        *aligned(rows, left=len(names)),
        *([""] if troubles or unfinished else []),
        *(f"No score: {trouble}" for trouble in troubles),
        *([f"Ended at the step limit: {unfinished} of {len(rows) - 1}."] if unfinished else []),
    ]


def _as_option(name: str, value: object) -> str:
    dashed = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{dashed}" if value else f"--no-{dashed}".replace("no-no-", "")
    return f"--{dashed} {typed(value)}"


def _coefficients(report: dict[str, Any]) -> list[str]:
    terms, rows = report.get("terms"), report.get("coefficients")
    if not (terms and rows):
        return []
    if len(terms) > _MOST_TERMS or len(rows) > _MOST_CLASSES:
        return [f"  {len(terms) * len(rows):,} coefficients: see --json or --out FILE.csv."]
    classes, headings = report.get("classes"), ["Coefficient"]
    if classes and len(classes) == 2:
        headings = [f"{classes[1]} against {classes[0]}"]
    elif classes and len(rows) == len(classes) - 1:
        headings = [f"{label} against {classes[-1]}" for label in classes[:-1]]
    elif classes:
        return []
    columns = [["Term", *terms]]
    for k, heading in enumerate(headings):
        columns.append([heading, *(number(value, 7) for value in rows[k])])
        if errors := report.get("std_errors"):
            columns.append(["Std error", *(number(value, 4) for value in errors[k])])
    return aligned(list(zip(*columns, strict=True)))


def _metrics(metrics: dict[str, dict[str, Any]]) -> list[str]:
    rows = [
        [label, *(number(side.get(key), 4) for side in metrics.values())]
        for key, label in _METRICS.items()
        if key in metrics["train"]
    ]
    return aligned([["", *(side.capitalize() for side in metrics)], *rows])
