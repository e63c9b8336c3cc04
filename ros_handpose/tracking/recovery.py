"""Notices when one tracker freezes or jumps, holds its pose, and blends back."""

import math

from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.tracking.samples import TrackingState
from ros_handpose.tracking.stage_settings import TrackingSettings
from ros_handpose.tracking.timeline import Tick

ACCELERATION = 150.0  # m/s², of a hand that starts from rest
SPEED_MARGIN = 1.5  # a moving hand may go this much further than its last step
FASTEST = 25.0  # m/s
SPEED_MEMORY = 0.02  # seconds; at 1 kHz a single step is mostly noise
LONGEST_STEP = 0.05  # seconds; after more, nothing is known of the speed
SPEED_WHILE_UNSEEN = 3.0  # m/s


class Recovery:
    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self._numbers: list[float] = []
        self._speed: float | None = None
        self._repeated_for = 0.0
        self._calm_for = 0.0
        self._held: Pose | None = None
        self._shown = IDENTITY
        self.state: TrackingState = "tracked"
        self.jumps = 0

    def step(self, pose: Pose, tick: Tick) -> Pose:
        """The pose to show; `state` says how far to trust it."""
        if tick.late:
            return pose if self._held is None else self._shown
        numbers = pose.position.tolist() + pose.rotation.ravel().tolist()
        if tick.fresh:
            self._speed, self._held, self._repeated_for = None, None, 0.0
        elif numbers == self._numbers:
            self._repeated_for += tick.elapsed
            # A placeholder never settles, but a hand may come to rest on its way back.
            self._calm_for += tick.elapsed * (self._calm_for > self._settings.settle_time)
        else:
            self._move(math.dist(numbers[:3], self._numbers[:3]), tick.elapsed)
        self._numbers = numbers
        self._shown = self._blended(pose)
        if self._repeated_for >= self._settings.frozen_after:
            self.state = "frozen"
        else:
            self.state = "tracked" if self._held is None else "jumped"
        return self._shown

    def _move(self, distance: float, elapsed: float) -> None:
        # A bridge that sends faster than its tracker measures repeats each pose a few times.
        briefly_repeated = self._repeated_for < LONGEST_STEP
        elapsed += self._repeated_for if briefly_repeated else 0.0
        if not briefly_repeated:
            self._speed = 0.0
        self._repeated_for = 0.0
        back_from_loss = elapsed >= self._settings.lost_after
        reach = 0.0 if back_from_loss else self._reach(elapsed)
        if distance > self._settings.jump_distance + reach:
            self._held, self._speed = self._shown, 0.0
            self._calm_for = self._settings.settle_time if back_from_loss else 0.0
            self.jumps += 1
            return
        self._calm_for += elapsed
        speed = min(distance / elapsed, FASTEST)
        kept = 0.0 if self._speed is None else self._speed * math.exp(-elapsed / SPEED_MEMORY)
        self._speed = max(speed, kept)

    def _reach(self, elapsed: float) -> float:
        """How far a real limb can go: v t + a t²."""
        step = min(elapsed, LONGEST_STEP)
        speed = FASTEST / 2 if self._speed is None else self._speed * SPEED_MARGIN
        return speed * elapsed + ACCELERATION * step**2 + SPEED_WHILE_UNSEEN * (elapsed - step)

    def _blended(self, pose: Pose) -> Pose:
        if self._held is None:
            return pose
        share = (self._calm_for - self._settings.settle_time) / self._settings.blend_time
        if share >= 1.0:
            self._held = None
        if self._held is None or not self._settings.hold:
            return pose
        if share <= 0.0:
            return self._held
        return self._held.toward(pose, share * share * (3.0 - 2.0 * share))
