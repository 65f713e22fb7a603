"""Train, step, reset, the timeline, the speed and Pin: the strip along the bottom."""

import math

from PySide6.QtCore import QSignalBlocker, Slot
from PySide6.QtWidgets import QWidget

from sketchfit.engine.frames import Frame
from sketchfit.ui.actions import action
from sketchfit.ui.panels.editors import Slider
from sketchfit.ui.panels.timeline import Timeline
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import Readout, named, plain_label, plain_tip, row, tool_button

SPEEDS = (1, 2, 3, 5, 10, 15, 20, 30, 60, 100, 200, 500, 1000, 5000, 20_000, math.inf)


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._running = session, False
        self.train = action(
            self, "train", "&Train", session.toggle, keys="Space", tip="Train or pause"
        )
        self.back = action(self, "back", "Step &back", session.back, "step-backward", ",")
        self.step = action(self, "step", "&Step", session.step, "step-forward", ".")
        self.reset = action(
            self, "reset", "&Reset", session.reset, "restart", "Ctrl+R", "Back to step 0"
        )
        self.pin = action(
            *(self, "pin", "&Pin run", session.pin, "pin-outline", "Ctrl+P"),
            tip="Keep this run, to compare others with it",
        )
        self.faster = action(self, "faster", "&Faster", lambda: self._shift_speed(1), keys="]")
        self.slower = action(self, "slower", "S&lower", lambda: self._shift_speed(-1), keys="[")
        self.train.setWhatsThis("Train or pause")
        self.back.setIconText("Back")
        theme().give_icon(self.train, "play", "on_accent")
        self.train.setIconVisibleInMenu(False)
        button = tool_button(self.train, text=True)
        button.setProperty("role", "primary")
        button.setMinimumSize(92, 30)

        self.timeline = named(Timeline(), "timeline", "Timeline")
        self.timeline.sought.connect(session.seek)
        self.counter = named(Readout("step 88,888 / 888,888"), "step_counter", "Step")
        self.speed = named(Slider(), "speed", "Speed")
        self.speed.setRange(0, len(SPEEDS) - 1)
        self.speed.setPageStep(2)
        self.speed.setFixedWidth(96)
        self.speed.setToolTip(plain_tip("Steps a second ([ and ])"))
        self.speed.valueChanged.connect(self._set_speed)
        self.speed_text = Readout("20,000/s")
        layout = row(
            button,
            *(tool_button(each, text=True) for each in (self.back, self.step, self.reset)),
            *(self.timeline, self.counter, plain_label("Speed"), self.speed, self.speed_text),
            tool_button(self.pin, text=True),
        )
        layout.setContentsMargins(10, 4, 10, 4)
        layout.setStretchFactor(self.timeline, 1)
        self.setLayout(layout)

        session.framed.connect(self._show_frame)
        session.speed_changed.connect(self._show_speed)
        self._show_speed(session.speed)
        self._show_frame(session.frame)

    @Slot(object)
    def _show_frame(self, frame: Frame) -> None:
        # With nothing to train on yet, it waits, and starts as soon as there is.
        running = frame.running or (self.session.playing and frame.snapshot is None)
        if running != self._running:
            self._running = running
            self.train.setText("&Pause" if running else "&Train")
            theme().give_icon(self.train, "pause" if running else "play", "on_accent")
        step = frame.snapshot.step if frame.snapshot else 0
        self.back.setEnabled(step > 0)
        self.pin.setEnabled(frame.newest_step > 0)
        self.timeline.show_steps(step, frame.newest_step, frame.changes)
        progress = frame.snapshot.state.progress if frame.snapshot else 0
        rest = f" + {progress:.0%}" if progress and not frame.running else ""
        self.counter.setText(
            f"step {step:,}" + (f" / {frame.newest_step:,}" if frame.in_past else rest)
        )

    def _shift_speed(self, notches: int) -> None:
        self.speed.setValue(self.speed.value() + notches)

    @Slot(int)
    def _set_speed(self, position: int) -> None:
        self.session.set_speed(SPEEDS[position])

    @Slot(float)
    def _show_speed(self, speed: float) -> None:
        with QSignalBlocker(self.speed):
            self.speed.setValue(next(i for i, notch in enumerate(SPEEDS) if notch >= speed))
        self.speed_text.setText("flat out" if speed == math.inf else f"{speed:,.6g}/s")
