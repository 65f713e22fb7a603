"""A real X server of the test's own, with a real pointer and keyboard.

Import the fixture, and ask for it: `from x11 import desktop`.
"""

import os
import shutil
import subprocess
import sys
import time

import pytest

LEFT, MIDDLE, RIGHT, WHEEL_UP = 1, 2, 3, 4


class Desktop:
    def __init__(self, display, folder):
        self.folder, self.processes = folder, []
        self.environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self.environment.pop("WAYLAND_DISPLAY", None)

    def launch(self, *arguments, script=None, title="Sketchfit$"):
        """Start the program or a script, and return its process once its window has the keys."""
        program = [script] if script else ["-m", "sketchfit.ui.cli"]
        with (self.folder / "output.txt").open("ab") as output:
            process = subprocess.Popen(
                [sys.executable, *map(str, [*program, *arguments])],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        self.processes.append(process)
        self.focus(title)
        return process

    @property
    def output(self):
        """All that the programs have printed."""
        path = self.folder / "output.txt"
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    def wait_until(self, condition, seconds=60):
        """Return the condition's first true value."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            ended = self.processes and self.processes[-1].poll() is not None
            if ended or time.monotonic() > deadline:
                why = "The program ended" if ended else f"Nothing happened in {seconds} s"
                return condition() or pytest.fail(f"{why}. It printed:\n{self.output}")
            time.sleep(0.03)
        return result

    def xdotool(self, *words, check=True):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=check, timeout=60
        ).stdout

    def focus(self, title):
        """Give the keys to the window whose title matches, as a window manager would."""
        search = "search", "--onlyvisible", "--name", title
        window = self.wait_until(lambda: self.xdotool(*search, check=False).split())[-1]
        self.xdotool("windowfocus", "--sync", window)
        return window

    def move(self, x, y):
        self.xdotool("mousemove", round(x), round(y))

    def click(self, x, y, button=LEFT):
        self.xdotool("mousemove", round(x), round(y), "click", button)

    def drag(self, start, end, button=LEFT, steps=8):
        self.move(*start)
        words = ["mousedown", button]
        for step in range(1, steps + 1):
            x, y = (round(a + (b - a) * step / steps) for a, b in zip(start, end, strict=True))
            words += ["sleep", 0.01, "mousemove", x, y]
        self.xdotool(*words, "mouseup", button)

    def key(self, *keys):
        """By xdotool's names, such as "space" or "ctrl+z"."""
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)


@pytest.fixture
def desktop(tmp_path):
    if sys.platform != "linux":
        pytest.skip("Qt uses X11 only on Linux.")
    if missing := [name for name in ("Xvfb", "xdotool") if not shutil.which(name)]:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"This test needs {' and '.join(missing)}.")
    # With -displayfd the server picks a free display, and prints its number when it is ready.
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1366x768x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        made = None
        try:
            number = server.stdout.readline().decode().strip()
            assert number, "Xvfb did not start."
            made = Desktop(f":{number}", tmp_path)
            yield made
        finally:
            for process in made.processes if made else ():
                process.kill()
                process.wait()
            server.terminate()
