"""The slip-and-realism solve, on the robot's own fingers and shapes."""

import math

import numpy as np

from ros_handpose.arrays import Array, leaf_kernel
from ros_handpose.contact.grasp import Grasp
from ros_handpose.contact.poser import Wish
from ros_handpose.contact.rig import Rig
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import ZERO, Vector, scale, unit, vector
from ros_handpose.hand.tree import forward, locate
from ros_handpose.robot.assistance import Aim
from ros_handpose.robot.grasp_cost import GIVE
from ros_handpose.robot.model import RobotHand
from ros_handpose.robot.squeeze import squeeze_direction
from ros_handpose.scene.field import Field, nearest, pack, query, within
from ros_handpose.scene.snapshot import ObjectKey

SQUEEZE_TIME = 0.1  # seconds in which the squeeze builds up
_SPREAD = 0.15  # radians: realism is a Gaussian this wide around the wanted pose
_LANDED = 0.06  # radians between the command and the solved pose
_CLEAR = 0.001
_HIGHEST_LIFT = 0.1
_ITERATIONS = 16
_REFRESH = 0.03  # seconds between two looks at the contacts


class Touching:
    """Keeps the hand out of the scene, lands it on an object, and squeezes."""

    def __init__(self, hand: RobotHand, squeeze: float) -> None:
        self._hand, self._squeeze = hand, squeeze
        self.grasp = Grasp(Rig.from_hand(hand.tree, hand.skin), iterations=_ITERATIONS)
        self.grasp.leading_range *= max(hand.scale, 1.0)
        self.grasp.joining_range *= max(hand.scale, 1.0)
        self._precision = np.diag((_SPREAD * hand.radian) ** -2.0)
        self._offset, self._direction = np.zeros((2, len(hand.open)))
        self.restart()

    @property
    def firm(self) -> bool:
        return self._pressed_for > 1.5 * SQUEEZE_TIME

    def restart(self) -> None:
        self._turn_to(None)
        self.grasp.last = None

    def _turn_to(self, key: ObjectKey | None) -> None:
        self._key = key
        self.grasp.let_go()
        self._offset[:] = self._pressed_for = 0.0
        self._age = math.inf

    def step(self, aim: Aim, sent: Array, elapsed: float) -> tuple[Array, Pose]:
        """The motors and the base nearest to the aim. `sent` is the present command."""
        grasp, field, row = self.grasp, pack(aim.scene), aim.scene.index(aim.closing_on)
        if aim.closing_on != self._key:
            self._turn_to(aim.closing_on)
        motors, base = aim.motors, aim.base
        if row < 0:
            base = self._lifted(sent, base, field)
        if row < 0 and self._is_free(motors, base, field):
            grasp.last = None
            return motors, base
        wish = Wish(base, motors.copy(), self._precision, elapsed)
        if grasp.last is None:  # come from where the hand is, and so from outside the object
            grasp.accept(grasp.attempt(wish._replace(joints=sent.copy()), field))
        posed = grasp.attempt(wish, field, row)
        grasp.accept(posed)
        if row < 0:
            return posed.joints, posed.wrist
        self._press(posed.joints, posed.wrist, sent, elapsed)
        return posed.joints + self._offset, posed.wrist

    def _lifted(self, motors: Array, base: Pose, field: Field) -> Pose:
        """Out of tables and walls, which a hand larger than the operator's reaches into."""
        hand, rows = self._hand, within(field, tuple(base.position), self.grasp.rig.reach)
        if not len(rows := rows[field.static[rows]]):
            return base
        centres = locate(forward(hand.tree, motors, base.position, base.rotation), hand.spheres)
        radii = hand.skin.radius - GIVE * hand.skin.pad
        return Pose(base.position + _way_out(field, rows, centres, radii), base.rotation)

    def _is_free(self, motors: Array, base: Pose, field: Field) -> bool:
        hand, last = self._hand, self.grasp.last
        if not len(within(field, tuple(base.position), self.grasp.rig.reach)):
            return True
        if last is not None and (
            last.touching.gap.min() < _CLEAR or np.abs(last.solution.motors[:3]).max() > 5e-4
        ):
            return False
        centres = locate(forward(hand.tree, motors, base.position, base.rotation), hand.spheres)
        return bool((query(field, centres)[0] - hand.skin.radius).min() > _CLEAR)

    def _press(self, motors: Array, base: Pose, sent: Array, elapsed: float) -> None:
        """Only once all fingers are there, or the first would push the object over."""
        hand = self._hand
        if self._pressed_for or (
            self.grasp.holds and (np.abs(motors - sent) < _LANDED * hand.radian).all()
        ):
            self._pressed_for += elapsed
            self._age += elapsed
            if self._age >= _REFRESH and self.grasp.holds:
                self._direction, self._age = (
                    squeeze_direction(hand, motors, base, self.grasp.contacts()),
                    0.0,
                )
            share = min(self._pressed_for / SQUEEZE_TIME, 1.0)
            wanted = share * self._squeeze * self._direction
            self._offset += (wanted - self._offset) * (
                elapsed / (elapsed + _REFRESH) if self.firm else 1.0
            )


@leaf_kernel
def _way_out(field: Field, rows: Array, centres: Array, radius: Array) -> Vector:
    """The move that frees the deepest sphere."""
    depth, outward = 0.0, ZERO
    for s in range(len(radius)):
        distance, gradient, _ = nearest(field, rows, vector(centres[s]))
        if radius[s] - distance > depth:
            depth, outward = radius[s] - distance, unit(gradient)
    return scale(outward, min(depth, _HIGHEST_LIFT))
