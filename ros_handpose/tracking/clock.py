"""Brings the stamps of objects, clouds, triggers and goals onto the hand poses' timeline."""

from ros_handpose.tracking.samples import SECOND
from ros_handpose.tracking.timeline import FARTHEST_AHEAD

USUAL_DELAY = SECOND // 10
CAMERA_DELAY = SECOND // 2


class HandClock:
    """The stages compare all stamps with a hand pose's, whatever clock each sender has."""

    def __init__(self) -> None:
        self._newest: tuple[int, int] | None = None

    def observe(self, stamp: int, arrival: int) -> None:
        """A hand pose, with the stamp that its outputs carry."""
        self._newest = stamp, arrival

    def stamp(self, header: int, arrival: int, delay: int = USUAL_DELAY) -> int:
        """`header` if it is within `delay` of the hands' time, else the hands' time at arrival."""
        if self._newest is None:
            plausible = header > 0 and arrival // 2 <= header <= arrival + FARTHEST_AHEAD
            return header if plausible else arrival
        stamp, then = self._newest
        now = max(stamp + arrival - then, 0)
        # From the last pose on: a bag played slowly falls behind the clock of the arrivals.
        return header if header > 0 and stamp - delay <= header <= now + USUAL_DELAY else now
