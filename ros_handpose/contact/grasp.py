"""One hand's fingers on one object: landing, staying planted, and whether they hold it."""

import math

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.anchors import TOUCH_GAP, misses, no_anchors, roll
from ros_handpose.contact.closure import IMBALANCE, SAFE_SHARE, could_hold, imbalance
from ros_handpose.contact.poser import Posed, Poser, Wish
from ros_handpose.contact.problem import Gaps, Pins
from ros_handpose.contact.regrasp import CLEARANCE, Travel
from ros_handpose.contact.result import RESTING, SLIDING, STICKING, Contacts
from ros_handpose.contact.rig import WRIST_MOTORS, Rig
from ros_handpose.contact.survey import Survey, survey
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.hand.skin import THUMB
from ros_handpose.scene.field import Field

# The thumb and the finger nearest to the object make the grasp; the rest join only if close.
LEADING_RANGE = 0.028
JOINING_RANGE = 0.009
ALL_JOIN_AFTER = 0.1  # seconds in which those could not hold
LANDING_SPEED = 0.35
LANDING_WEIGHT = 0.001**-2
PLANTED_WEIGHT = 0.0005**-2
TRAVEL_WEIGHT = 0.002**-2
PAD_WEIGHT, FLESH_WEIGHT = 0.0005**-2, 0.004**-2
PAD_GIVE, FLESH_GIVE = 0.002, 0.003  # how far skin stretches before it slides
SLIDING_DRAG = 6000.0  # a sliding pad's weight, times the frame's duration
HOLD_GRACE = 0.25  # seconds for which a hold outlasts the contacts that could make it
CLOSURE_EVERY = 0.03


class Grasp:
    """Works on any rig. Each frame: `attempt` once or more, then `accept` one of the results."""

    def __init__(self, rig: Rig, friction: float = 1.0, iterations: int = 24) -> None:
        self.rig, self.poser, self._friction = rig, Poser(rig, iterations), friction
        self.tips = np.array([np.flatnonzero(rig.skin.finger == f)[-1] for f in range(rig.fingers)])
        self.pads = rig.patch[self.tips]
        self.leading_range, self.joining_range = LEADING_RANGE, JOINING_RANGE
        self.last: Posed | None = None
        self._stiffness = np.where(rig.patch_is_pad, PAD_WEIGHT, FLESH_WEIGHT)
        self._give = np.where(rig.patch_is_pad, PAD_GIVE, FLESH_GIVE)
        self.let_go()

    @property
    def holds(self) -> bool:
        """Whether the contacts could hold the object, or could a moment ago."""
        return self._since_held < HOLD_GRACE

    def let_go(self) -> None:
        """Forget the contacts. Call it before turning to another object."""
        self.anchors = no_anchors(len(self.rig.patch_finger))
        self.states = np.full(len(self.rig.patch_finger), STICKING)  # of the patches
        self.travels: dict[int, Travel] = {}  # by finger
        self.on_object: Survey | None = None
        self.object_pose = IDENTITY
        self._since_held, self._since_check = math.inf, math.inf
        self._failing_for = 0.0  # with the thumb on the object, but no hold
        self._landing: set[int] = set()  # fingers that have travelled, and must come down again

    def attempt(self, wish: Wish, field: Field, row: int = -1) -> Posed:
        """Solve a frame. The fingers close on the object in `row` of the field; -1 is none."""
        pose = _pose_of(field, row) if row >= 0 else IDENTITY
        pins, gaps = self._pins(wish, pose, row), self._gaps(row, wish.elapsed)
        came_from = self.last.wish.wrist if self.last else wish.wrist
        if self.on_object is not None and row >= 0:
            came_from = pose @ self.object_pose.inverse() @ came_from
        return self.poser.pose(wish, field, pins, gaps, self.last, came_from)

    def accept(self, posed: Posed) -> None:
        self.last, rig = posed, self.rig
        field, row, links = posed.problem.field, posed.problem.gaps.row, posed.links
        if row < 0:
            if self.on_object is not None:
                self.let_go()
            return
        self.object_pose = pose = _pose_of(field, row)
        self.on_object = found = survey(rig.skin, rig.patch, links, field, np.array([row]))
        allowed, give = np.ones(len(self._give), bool), self._give * (self.states == STICKING)
        for finger, travel in list(self.travels.items()):
            patches = rig.patch_finger == finger
            allowed[patches], give[patches] = not travel.lifted, 0.0
            travel.time += posed.wish.elapsed
            if travel.time >= travel.duration:
                self.land(finger)
        roll(self.anchors, allowed, give, found, rig.skin, links, pose.position, pose.rotation)
        self._check_hold(found, posed.wish.elapsed)

    def land(self, finger: int) -> None:
        """End a finger's travel where it is."""
        del self.travels[finger]
        self.states[self.pads[finger]] = STICKING
        self._landing.add(finger)

    def misses(self, posed: Posed) -> Array:
        """How far an attempt leaves each patch from its contact."""
        pose = _pose_of(posed.problem.field, posed.problem.gaps.row)
        return misses(self.anchors, posed.links, pose.position, pose.rotation)

    def contacts(self) -> Contacts:
        """Those of the grasp, and every other place where the hand rests on something."""
        assert self.last is not None
        found, active = self.last.touching, self.anchors.active
        shown = (active | (found.gap < TOUCH_GAP)).nonzero()[0]
        links = self.rig.skin.link[found.sphere[shown]] - WRIST_MOTORS
        dragged = (self.states == STICKING) & (self.anchors.strain > self._give)
        states = np.where(active, np.where(dragged, SLIDING, self.states), RESTING)[shown]
        return Contacts(found.surface[shown], found.normal[shown], links, states)

    def unsteadiness(
        self, patches: Array, found: Survey | None = None, share: float = SAFE_SHARE
    ) -> float:
        """Zero if these patches hold on a share of the friction; it grows as they get further off."""
        found = found or self.on_object
        assert found is not None
        friction = share * self._friction
        return max(
            imbalance(found.surface[patches], found.normal[patches], friction) - IMBALANCE, 0
        )

    def _check_hold(self, found: Survey, elapsed: float) -> None:
        self._since_held += elapsed
        self._since_check += elapsed
        self._failing_for += elapsed * self.anchors.active[self.pads[THUMB]]
        if self._since_check >= CLOSURE_EVERY:
            self._since_check = 0.0
            active = self.anchors.active
            if could_hold(found.surface[active], found.normal[active], self._friction):
                self._since_held = self._failing_for = 0.0

    def _pins(self, wish: Wish, object_pose: Pose, row: int) -> Pins:
        anchors, skin = self.anchors, self.rig.skin
        drag = np.minimum(self._stiffness, SLIDING_DRAG / wish.elapsed)
        weight = np.where(self.states == STICKING, self._stiffness, drag)
        weight *= anchors.active & (row >= 0)
        target = object_pose.apply(anchors.point)
        pins = Pins(anchors.link.copy(), anchors.local.copy(), target, weight)
        for finger, travel in self.travels.items() if row >= 0 else ():
            pad, tip = self.pads[finger], self.tips[finger]
            weight[self.rig.patch_finger == finger] = 0.0
            pins.link[pad], pins.local[pad] = skin.link[tip], skin.local[tip]
            target[pad], weight[pad] = wish.wrist.apply(travel.point(wish.elapsed)), TRAVEL_WEIGHT
        return pins

    def _gaps(self, row: int, elapsed: float) -> Gaps:
        spheres = len(self.rig.patch)
        gaps, found = Gaps(row, np.zeros(spheres), np.zeros(spheres)), self.on_object
        if found is None or row < 0:
            return gaps
        now, stride = found.gap[self.pads].tolist(), LANDING_SPEED * elapsed
        leader = 1 + now[1:].index(min(now[1:]))
        in_need = self._failing_for > ALL_JOIN_AFTER
        for finger, pad in enumerate(self.pads.tolist()):
            sphere, travel = found.sphere[pad], self.travels.get(finger)
            eager = finger in (THUMB, leader) or finger in self._landing or in_need
            if travel is not None and travel.lifted:
                if now[finger] < 1.3 * CLEARANCE:
                    gaps.gap[sphere] = min(now[finger] + stride, CLEARANCE)
                    gaps.weight[sphere] = LANDING_WEIGHT
            elif self.anchors.active[pad]:
                gaps.weight[sphere] = PLANTED_WEIGHT
                self._landing.discard(finger)
            elif now[finger] < (self.leading_range if eager else self.joining_range):
                gaps.gap[sphere] = max(now[finger] - stride, 0.0)
                gaps.weight[sphere] = LANDING_WEIGHT
        return gaps


def _pose_of(field: Field, row: int) -> Pose:
    return Pose(field.position[row], field.rotation[row])
