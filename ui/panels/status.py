"""The status line: what is happening, why training stopped, and the one-click fix."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton

from sketchfit.engine.frames import Frame
from sketchfit.engine.settings import declarations
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.model import Model
from sketchfit.ui.actions import action
from sketchfit.ui.session import Session
from sketchfit.ui.widgets import Readout, named, plain_caption, plain_tip, row

_NOTICE_MS = 7000


def describe(frame: Frame) -> str:
    """Where the run stands, in a sentence."""
    if (snapshot := frame.snapshot) is None:
        return frame.message.split("\n")[0] or "Getting ready…"
    steps = f"{snapshot.step:,} step{'s' * (snapshot.step != 1)}"
    if frame.in_past:
        if frame.running:
            return "Replaying."
        return f"Showing step {snapshot.step:,}. A change here starts a branch, and keeps this run."
    ended = {
        "converged": f"Converged after {steps}.",
        "step-limit": f"Reached the step limit after {steps}. Train goes on from here.",
        "stopped": f"Stopped after {steps}.",
        "diverged": f"Stopped after {steps}.",
    }
    if snapshot.status in ended:
        return ended[snapshot.status]
    if frame.running:
        return "Training."
    return f"Paused after {steps}." if snapshot.step else "Ready. Press Train, or Space."


def _way_out(refusal: str, model: Model) -> Fix | None:
    """Offer to clear the optional setting that a refusal names: it may be out of sight."""
    for name, declared in declarations(type(model)).items():
        label = declared.setting.label.lower()
        if declared.optional and getattr(model, name) is not None and label in refusal.lower():
            return Fix(f"Clear the {label}", {name: None})
    return None


class StatusLine(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._notice, self._index = session, "", 0
        self.text = named(Readout(), "status_text", "Status")
        self.fix = action(self, "fix", "Apply the suggested fi&x", self._apply_fix, keys="Ctrl+F")
        self.fix_button = named(QPushButton(), "fix_button", "Apply the suggested fix")
        self.fix_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.fix_button.clicked.connect(self.fix.trigger)
        self.more = named(QToolButton(), "more_findings", "Next finding")
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.clicked.connect(self._next_finding)
        layout = row(self.text, self.more, self.fix_button)
        layout.setContentsMargins(12, 0, 10, 0)
        self.setLayout(layout)
        self.setMinimumHeight(30)
        named(self, "status", "Status line")

        self._timer = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._timer.timeout.connect(self._clear_notice)
        session.notice.connect(self._show_notice)
        session.document.edited.connect(self._clear_notice)
        session.framed.connect(self._refresh)
        self._refresh()

    @property
    def finding(self) -> Finding | None:
        findings = self.session.frame.findings
        return findings[self._index % len(findings)] if findings else None

    @property
    def _offered(self) -> Fix | None:
        if (frame := self.session.frame).refused:
            return _way_out(frame.message.split("\n")[0], self.session.document.model)
        return self.finding.fix if self.finding else None

    @Slot()
    def _refresh(self) -> None:
        frame, finding = self.session.frame, None if self._notice else self.finding
        text = self._notice or describe(frame)
        if finding:
            text = finding.message if frame.running else f"{text} {finding.message}"
        if text != self.text.text():
            self.text.setText(text)
            self.text.setToolTip(plain_tip(text))
        fix = None if self._notice else self._offered
        self.fix.setEnabled(fix is not None)
        self.fix_button.setVisible(fix is not None)
        self.fix_button.setText(plain_caption(fix.label) if fix else "")
        self.more.setVisible(finding is not None and len(frame.findings) > 1)
        self.more.setText(f"{len(frame.findings) - 1} more")
        tone = "notice" if self._notice else "trouble" if finding or frame.refused else ""
        if tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)
            self.update()

    @Slot(str)
    def _show_notice(self, text: str) -> None:
        self._notice = text.split("\n")[0]
        self._timer.start()
        self._refresh()

    @Slot()
    def _clear_notice(self) -> None:
        self._notice = ""
        self._refresh()

    @Slot()
    def _next_finding(self) -> None:
        self._index += 1
        self._refresh()

    def _apply_fix(self) -> None:
        if fix := self._offered:
            self.session.apply(fix)
