"""One hand's fingers on one object: landing, staying planted, and whether they hold it."""

import math

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.anchors import TOUCH_GAP, no_anchors, roll
from ros_handpose.contact.closure import could_hold
from ros_handpose.contact.poser import Posed, Poser, Wish
from ros_handpose.contact.problem import Gaps, Pins
from ros_handpose.contact.result import RESTING, STICKING, Contacts
from ros_handpose.contact.rig import WRIST_MOTORS, Rig
from ros_handpose.contact.survey import Survey, survey
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.hand.skin import THUMB
from ros_handpose.scene.field import Field

# The thumb and the finger nearest to the object make the grasp; the rest join only if close.
LEADING_RANGE = 0.028
JOINING_RANGE = 0.009
LANDING_SPEED = 0.35
LANDING_WEIGHT = 0.001**-2
PLANTED_WEIGHT = 0.0005**-2
PAD_WEIGHT, FLESH_WEIGHT = 0.0005**-2, 0.004**-2
PAD_GIVE, FLESH_GIVE = 0.002, 0.003
HOLD_GRACE = 0.25  # seconds for which a hold outlasts the contacts that could make it
CLOSURE_EVERY = 0.03


class Grasp:
    """Works on any rig. Each frame: `attempt` once or more, then `accept` one of the results."""

    def __init__(self, rig: Rig, friction: float = 1.0, iterations: int = 24) -> None:
        self.rig, self._friction, self._poser = rig, friction, Poser(rig, iterations)
        self.pads = np.array([rig.patch[rig.skin.finger == f][-1] for f in range(rig.fingers)])
        self.leading_range, self.joining_range = LEADING_RANGE, JOINING_RANGE
        self.last: Posed | None = None
        self.let_go()

    @property
    def holds(self) -> bool:
        """Whether the contacts could hold the object, or could a moment ago."""
        return self._since_held < HOLD_GRACE

    def let_go(self) -> None:
        """Forget the contacts. Call it before turning to another object."""
        self.anchors = no_anchors(len(self.rig.patch_finger))
        self.on_object: Survey | None = None
        self._object_pose = IDENTITY
        self._since_held, self._since_check = math.inf, math.inf

    def attempt(self, wish: Wish, field: Field, row: int = -1) -> Posed:
        """Solve a frame. The fingers close on the object in `row` of the field; -1 is none."""
        pins, gaps, came_from = self._pins(field, row), self._gaps(row, wish.elapsed), wish.wrist
        if self.last is not None:
            came_from = self.last.wish.wrist
            if self.on_object is not None and row >= 0:
                came_from = _pose_of(field, row) @ self._object_pose.inverse() @ came_from
        return self._poser.pose(wish, field, pins, gaps, self.last, came_from)

    def accept(self, posed: Posed) -> None:
        self.last, rig = posed, self.rig
        field, row = posed.problem.field, posed.problem.gaps.row
        if row < 0:
            if self.on_object is not None:
                self.let_go()
            return
        self._object_pose = pose = _pose_of(field, row)
        self.on_object = survey(rig.skin, rig.patch, posed.links, field, np.array([row]))
        give = np.where(rig.patch_is_pad, PAD_GIVE, FLESH_GIVE)
        allowed = np.ones(len(give), bool)
        found, links = self.on_object, posed.links
        roll(self.anchors, allowed, give, found, rig.skin, links, pose.position, pose.rotation)
        self._check_hold(posed.wish.elapsed)

    def contacts(self) -> Contacts:
        """Those of the grasp, and every other place where the hand rests on something."""
        assert self.last is not None
        found, active = self.last.touching, self.anchors.active
        shown = np.flatnonzero(active | (found.gap < TOUCH_GAP))
        links = self.rig.skin.link[found.sphere[shown]] - WRIST_MOTORS
        states = np.where(active[shown], STICKING, RESTING)
        return Contacts(found.surface[shown], found.normal[shown], links, states)

    def could_hold(self, patches: Array) -> bool:
        found = self.on_object
        return found is not None and could_hold(
            found.surface[patches], found.normal[patches], self._friction
        )

    def _check_hold(self, elapsed: float) -> None:
        self._since_held += elapsed
        self._since_check += elapsed
        if self._since_check >= CLOSURE_EVERY:
            self._since_check = 0.0
            if self.could_hold(self.anchors.active):
                self._since_held = 0.0

    def _pins(self, field: Field, row: int) -> Pins:
        anchors = self.anchors
        if row < 0:
            return Pins(anchors.link, anchors.local, anchors.point, np.zeros(len(anchors.link)))
        weight = anchors.active * np.where(self.rig.patch_is_pad, PAD_WEIGHT, FLESH_WEIGHT)
        return Pins(anchors.link, anchors.local, _pose_of(field, row).apply(anchors.point), weight)

    def _gaps(self, row: int, elapsed: float) -> Gaps:
        spheres = len(self.rig.patch)
        gaps, found = Gaps(row, np.zeros(spheres), np.zeros(spheres)), self.on_object
        if found is None or row < 0:
            return gaps
        gap = found.gap[self.pads]
        leader = 1 + int(gap[1:].argmin())
        for finger, pad in enumerate(self.pads):
            sphere = found.sphere[pad]
            if self.anchors.active[pad]:
                gaps.weight[sphere] = PLANTED_WEIGHT
            elif gap[finger] < (
                self.leading_range if finger in (THUMB, leader) else self.joining_range
            ):
                gaps.gap[sphere] = max(gap[finger] - LANDING_SPEED * elapsed, 0.0)
                gaps.weight[sphere] = LANDING_WEIGHT
        return gaps


def _pose_of(field: Field, row: int) -> Pose:
    return Pose(field.position[row], field.rotation[row])
