"""One hand's fingers on one object: landing, staying planted, and whether they hold it."""

import math

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.anchors import listed, misses, no_anchors, roll
from ros_handpose.contact.closure import IMBALANCE, SAFE_SHARE, footprint, imbalance
from ros_handpose.contact.demands import Pace, demands, still_fingers
from ros_handpose.contact.poser import Posed, Poser, Wish
from ros_handpose.contact.problem import Gaps, Pins
from ros_handpose.contact.regrasp import Travel
from ros_handpose.contact.result import BREAKING, SLIDING, STICKING, Contacts
from ros_handpose.contact.rig import Rig
from ros_handpose.contact.survey import Survey, survey
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.hand.skin import THUMB
from ros_handpose.scene.field import Field

LEADING_RANGE = 0.028  # from which the thumb and the nearest finger are drawn to the surface
JOINING_RANGE = 0.007  # and the other fingers
ALL_JOIN_AFTER = 0.1  # seconds in which those could not hold
LANDING_SPEED = 0.35
SLIDING_DRAG = 2000.0  # a sliding contact's weight, times the frame's duration
HOLD_GRACE = 0.25  # seconds for which a hold outlasts the contacts that could make it
CLOSURE_EVERY = 0.03


class Grasp:
    """Works on any rig. Each frame: `attempt` once or more, then `accept` one of the results."""

    def __init__(self, rig: Rig, friction: float = 1.0, iterations: int = 24) -> None:
        self.rig, self._poser, self._friction = rig, Poser(rig, iterations), friction
        self.pads = rig.layout.pads
        self.leading_range, self.joining_range = LEADING_RANGE, JOINING_RANGE
        self.must_hold = True  # false for an object that its own source moves
        self.last: Posed | None = None
        self.let_go()
        nothing, points = np.zeros(len(rig.layout.patch)), np.zeros((0, 3))
        self._no_pins = Pins(np.zeros(0, np.int64), points, points, np.zeros(0))
        self._no_gaps = Gaps(-1, nothing, nothing)

    @property
    def holds(self) -> bool:
        """Whether the contacts could hold the object, or could a moment ago."""
        return self._since_held < HOLD_GRACE

    @property
    def losing(self) -> bool:
        """Whether it holds only by its grace."""
        return self.holds and self._since_held > 1.5 * CLOSURE_EVERY

    @property
    def failing(self) -> bool:
        """Whether the fingers that have landed can't hold, so that the rest should join."""
        return self.must_hold and self._failing_for > ALL_JOIN_AFTER

    def let_go(self) -> None:
        """Forget the contacts. Call it before turning to another object."""
        self.anchors = no_anchors(len(self.rig.layout.finger))
        self.travels: dict[int, Travel] = {}  # by finger
        self.on_object: Survey | None = None
        self.object_pose = IDENTITY
        self._fingers = still_fingers(self.rig.fingers)
        self._since_held, self._since_check = math.inf, math.inf
        self._failing_for = 0.0  # with the thumb on the object, but no hold

    def attempt(self, wish: Wish, field: Field, row: int = -1) -> Posed:
        """Solve a frame. The fingers close on the object in `row` of the field; -1 is none."""
        came_from = self.last.wish.wrist if self.last else wish.wrist
        if row < 0 or self.on_object is None:
            pins, gaps = self._no_pins, self._no_gaps._replace(row=row)
        else:
            pose = _pose_of(field, row)
            pins, gaps = self._demands(wish, self.on_object, row, pose)
            came_from = pose @ came_from.relative_to(self.object_pose)
        return self._poser.pose(wish, field, pins, gaps, self.last, came_from)

    def accept(self, posed: Posed) -> None:
        self.last, rig, problem = posed, self.rig, posed.problem
        field, row, links = problem.field, problem.gaps.row, posed.links
        if row < 0:
            if self.on_object is not None:
                self.let_go()
            return
        found, pose = posed.touching, _pose_of(field, row)
        if problem.obstacles.tolist() != [row]:
            found = survey(rig.skin, rig.layout.patch, links, field, np.array([row]))
        self.on_object, self.object_pose = found, pose
        lifted = self._fingers.lifted
        roll(self.anchors, rig.layout, lifted, found, rig.skin, links, pose.position, pose.rotation)
        for finger, travel in list(self.travels.items()):
            travel.time += posed.wish.elapsed
            if travel.time >= travel.duration:
                self.land(finger)
        self._check_hold(posed.wish.elapsed)

    def send(self, finger: int, travel: Travel) -> None:
        """Start a finger on its way to another contact."""
        patches = self.rig.layout.finger == finger
        self.travels[finger], self._fingers.lifted[finger] = travel, travel.lifted
        self._fingers.waypoint_weight[finger] = travel.weight
        self.anchors.state[patches] = BREAKING if travel.lifted else SLIDING
        self.anchors.active[patches] &= not travel.lifted

    def land(self, finger: int) -> None:
        """End a finger's travel where it is."""
        fingers = self._fingers
        del self.travels[finger]
        fingers.eager[finger], fingers.lifted[finger] = True, False
        fingers.waypoint_weight[finger] = 0.0
        self.anchors.state[self.rig.layout.finger == finger] = STICKING

    def misses(self, posed: Posed) -> Array:
        """How far an attempt leaves each patch from its contact."""
        pose = _pose_of(posed.problem.field, posed.problem.gaps.row)
        return misses(self.anchors, posed.links, pose.position, pose.rotation)

    def contacts(self) -> Contacts:
        """Those of the grasp, and every other place where the hand rests on something."""
        assert self.last is not None
        rig = self.rig
        return Contacts(*listed(self.anchors, rig.layout, self.last.touching, rig.skin.link))

    def unsteadiness(
        self, patches: Array, posed: Posed | None = None, share: float = SAFE_SHARE
    ) -> float:
        """Zero if these patches hold on a share of the friction; else how far off they are."""
        posed, rig = posed or self.last, self.rig
        assert posed is not None
        field, row = posed.problem.field, posed.problem.gaps.row
        points, normals = footprint(rig.skin, rig.layout.patch, patches, posed.links, field, row)
        return max(imbalance(points, normals, share * self._friction) - IMBALANCE, 0.0)

    def _demands(self, wish: Wish, found: Survey, row: int, pose: Pose) -> tuple[Pins, Gaps]:
        for finger, travel in self.travels.items():
            self._fingers.waypoint[finger] = wish.wrist.apply(travel.point(wish.elapsed))
        joining = self.leading_range if self.failing else self.joining_range
        stride, drag = LANDING_SPEED * wish.elapsed, SLIDING_DRAG / wish.elapsed
        pace, place = (
            Pace(stride, drag, self.leading_range, joining),
            (pose.position, pose.rotation),
        )
        return demands(self.rig.layout, self.anchors, self._fingers, found, pace, row, *place)

    def _check_hold(self, elapsed: float) -> None:
        self._since_held += elapsed
        self._since_check += elapsed
        if self._since_check < CLOSURE_EVERY:
            return
        active = self.anchors.active
        self._fingers.eager[active[self.pads]] = False
        if not self.unsteadiness(active, share=1.0):
            self._since_held = self._failing_for = 0.0
        elif active[self.pads[THUMB]]:
            self._failing_for += max(elapsed, CLOSURE_EVERY)
        self._since_check = 0.0


def _pose_of(field: Field, row: int) -> Pose:
    return Pose(field.position[row], field.rotation[row])
