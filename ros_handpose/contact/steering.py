"""Moves a held object toward the user's goal, as far as the fingers can follow."""

from collections.abc import Callable

from ros_handpose.contact.gait import Gait
from ros_handpose.contact.grasp import Grasp
from ros_handpose.contact.poser import Posed
from ros_handpose.geometry.pose import Pose

SPEED, TURN_RATE = 0.12, 1.5  # of the object in the hand, in m/s and rad/s
ALLOWED_MISS = 0.0006
MOST_IDLE_REGRASPS = 8  # in a row, after which the object has gone as far as it can
_HEADWAY = 0.1  # seconds of motion that count as progress


class Steering:
    """Lives as long as one grasp."""

    def __init__(self, grasp: Grasp, gait: Gait) -> None:
        self._grasp, self._gait = grasp, gait
        self._idle_regrasps, self._moved_for = 0, 0.0

    def step(
        self, attempt: Callable[[Pose], Posed], pose: Pose, goal: Pose, elapsed: float
    ) -> tuple[Posed, Pose]:
        """Try a short step from `pose`. If a contact can't follow, stay, and move that finger."""
        distance, angle = pose.distance_to(goal)
        needed = max(distance / SPEED, angle / TURN_RATE, 1e-9)
        ahead = pose.toward(goal, min(elapsed / needed, 1.0))
        posed = attempt(ahead)
        finger, miss = self._worst(posed)
        if miss < ALLOWED_MISS:
            self._moved_for += elapsed
            if self._moved_for > _HEADWAY:
                self._idle_regrasps = 0
            return posed, ahead
        if not self._grasp.travels and self._idle_regrasps < MOST_IDLE_REGRASPS:
            self._idle_regrasps, self._moved_for = self._idle_regrasps + 1, 0.0
            self._gait.move_on(finger)
        return attempt(pose), pose

    def _worst(self, posed: Posed) -> tuple[int, float]:
        """The finger that is furthest from its contact, or deepest in an object."""
        grasp, rig = self._grasp, self._grasp.rig
        misses = grasp.misses(posed)[grasp.pads].tolist()
        for finger in range(rig.fingers):
            depth = -posed.touching.gap[rig.patch_finger == finger].min()
            misses[finger] = 0.0 if finger in grasp.travels else max(misses[finger], depth)
        return misses.index(max(misses)), max(misses)
