"""Record docs/window.gif from the real window. It needs a display of at least 1366×768."""

import math
import os
import tempfile
from pathlib import Path

from PySide6.QtGui import QImage

from sketchfit.engine.frames import Frame
from sketchfit.ui.cli.launch import resolve
from sketchfit.ui.pictures import Recorder, gif_bytes
from sketchfit.ui.startup import application, open_window

FILE = Path(__file__).parents[1] / "docs" / "window.gif"


def main() -> None:
    app = application()
    window = open_window(resolve(example="spiral", play=True, speed=math.inf))
    window.showNormal()
    window.resize(1100, 680)
    window.lesson.shown.setChecked(False)
    session = window.session

    def record_once_trained(frame: Frame) -> None:
        if frame.snapshot and frame.snapshot.status != "running":
            session.framed.disconnect(record_once_trained)
            Recorder(window, session, save)

    def save(frames: list[QImage]) -> None:
        FILE.write_bytes(gif_bytes([*frames[:-1:2], frames[-1]], lambda share: None))
        app.exit()

    session.framed.connect(record_once_trained)
    app.exec()
    session.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SKETCHFIT_HOME"] = home
        main()
