"""Brings the stamps of objects, clouds, triggers and goals onto the hand poses' timeline."""

from collections.abc import Callable, Hashable

from ros_handpose.tracking.samples import SECOND
from ros_handpose.tracking.timeline import Timeline

USUAL_DELAY = SECOND // 10
CAMERA_DELAY = SECOND // 2


class HandClock:
    """The stages compare all stamps with a hand pose's, whatever clock each sender has."""

    def __init__(self, stamps: str = "auto") -> None:
        """`stamps` is the setting `tracking.stamps`."""
        self._stamps = stamps
        self._newest: tuple[int, int] | None = None
        self._early: dict[Hashable, Callable[[], object]] = {}

    def observe(self, stamp: int, arrival: int) -> None:
        """A hand pose, with the stamp that its outputs carry."""
        self._newest = stamp, arrival

    def stamp(self, header: int, arrival: int, delay: int = USUAL_DELAY) -> int:
        """`header` if it is within `delay` of the hands' time, else the hands' time at arrival."""
        if self._newest is None:
            return self._as_first_pose(header, arrival)
        stamp, then = self._newest
        now = max(stamp + arrival - then, 0)
        # From the last pose on: a bag played slowly falls behind the clock of the arrivals.
        return header if header > 0 and stamp - delay <= header <= now + USUAL_DELAY else now

    def take(self, key: Hashable, use: Callable[[], object]) -> None:
        """Use an input now. Before the first hand pose its stamp is a guess, so then again."""
        use()
        if self._newest is None:
            self._early[key] = use

    def expect(self, header: int, arrival: int) -> None:
        """A hand pose is about to be answered."""
        if self._newest is None:
            self.observe(self._as_first_pose(header, arrival), arrival)
            while self._early:
                self._early.popitem()[1]()

    def _as_first_pose(self, header: int, arrival: int) -> int:
        return Timeline(self._stamps).tick(header, arrival).stamp
