"""The live figures in the page's panel."""

import statistics
from collections import deque

from ros_handpose.messages.types import Message
from ros_handpose.tracking.devices import TRACKERS
from ros_handpose.tracking.samples import SECOND, Side

_MOVING = ("ramping", "engaged")


class Figures:
    def __init__(self, namespace: str) -> None:
        self.robots: dict[Side, str] = {}  # their states
        self._prefix = f"{namespace.rstrip('/')}/handpose/"
        self._trackers: dict[str, str] = {}
        self._delays: deque[int] = deque(maxlen=1000)

    @property
    def robot(self) -> str | None:
        """What the button that engages the robot shows; None where there is no robot."""
        moving = any(state in _MOVING for state in self.robots.values())
        return None if not self.robots else "on" if moving else "off"

    def see_diagnostics(self, array: Message) -> None:
        for status in array.status:
            if status.name.startswith(self._prefix) and status.name.endswith("tracking"):
                rows = {item.key: item.value for item in status.values}
                for tracker in TRACKERS:
                    if (state := rows.get(tracker, "absent")) != "absent":
                        self._trackers[tracker] = _described(state, rows.get(f"{tracker} rate", ""))

    def see_delay(self, delay: int) -> None:
        """From a pose's stamp to its fingers' arrival. A longer one means another clock."""
        if 0 <= delay < SECOND:
            self._delays.append(delay)

    def rows(self) -> dict[str, str]:
        """The latency is the median since the last call."""
        rows: dict[str, str] = {
            tracker: self._trackers.get(tracker, "absent") for tracker in TRACKERS
        }
        delays, self._delays = self._delays, deque(maxlen=1000)
        rows["latency"] = f"{statistics.median(delays) / 1e6:.1f} ms" if delays else "–"
        return rows | {f"{side} robot": state for side, state in self.robots.items()}


def _described(state: str, rate: str) -> str:
    try:
        return f"{float(rate):.0f} Hz" if state == "tracked" else state
    except ValueError:
        return state
