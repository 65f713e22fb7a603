"""A row of the table, and how to time one."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

HEADER = (
    "| Work | Sketchfit | Peer | Peer's time | Speed-up | Target | Accuracy: ours, peer's |\n"
    "| --- | ---: | --- | ---: | ---: | --- | --- |"
)

_SECONDS_EACH = 1.0
_FEWEST_RUNS = 3
# A BLAS library's threads spin for a while after a call, and would slow the other side.
_REST_SECONDS = 0.2


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float = math.nan
    target: float | str = ""  # the least speed-up, or a target in words
    accuracy: str = ""

    def __str__(self) -> str:
        speed_up, target = self.peer_seconds / self.seconds, self.target
        if not isinstance(target, str):
            target = f"{target:.2g}× {'met' if speed_up >= target else '**missed**'}"
        against = [duration(self.peer_seconds), f"{speed_up:.3g}×"] if self.peer else ["", ""]
        cells = [self.work, duration(self.seconds), self.peer, *against, target, self.accuracy]
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The best wall time of several runs, which leaves out compiling, and the last result."""
    time.sleep(_REST_SECONDS)
    times: list[float] = []
    while len(times) < _FEWEST_RUNS or sum(times[1:]) < _SECONDS_EACH:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def compare(
    work: str,
    ours: Callable[[], Any],
    peers: dict[str, Callable[[], Any]],
    target: float | str = "",
    accuracy: Callable[[Any], str] | None = None,
) -> Row:
    """Our time against the quickest of the peers. `accuracy` describes either side's result."""
    seconds, result = timed(ours)
    results = {name: timed(peer) for name, peer in peers.items()}
    best = min(results, key=lambda name: results[name][0])
    peer_seconds, peer_result = results[best]
    scores = f"{accuracy(result)}, {accuracy(peer_result)}" if accuracy else ""
    return Row(work, seconds, best, peer_seconds, target, scores)
