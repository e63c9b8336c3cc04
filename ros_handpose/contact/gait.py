"""Which of a holding hand's pads stick, slide or move on, and where they go."""

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.features import PadObserver, Pads, pad_features
from ros_handpose.contact.grasp import Grasp
from ros_handpose.contact.network import shipped
from ros_handpose.contact.regrasp import LONGEST, SHORTEST, Plan, Travel, plan_inputs
from ros_handpose.contact.result import BREAKING, STICKING
from ros_handpose.contact.slip import SLIP_RULES
from ros_handpose.hand.human import HumanHand
from ros_handpose.hand.skin import THUMB

DECIDE_EVERY = 0.03  # seconds
SETTLING = 0.2  # seconds for which a pad that has landed stays
OUT_OF_RANGE = 0.0012  # of strain: the finger can't keep up with its contact
# A path counts for as much as it is sure, and only toward a goal is it known what for.
PATH_WEIGHT, STEERED_PATH_WEIGHT = 0.015**-2, 0.002**-2


class Gait:
    """Lives as long as one grasp."""

    def __init__(self, grasp: Grasp, hand: HumanHand, slip_rule: str) -> None:
        self._grasp, self._rule = grasp, SLIP_RULES[slip_rule]
        self._observer = PadObserver(hand.side, hand.length)
        self._planted_for = np.zeros(grasp.rig.fingers)
        self._waited = self._unsteadiness = 0.0
        self._homes: Array | None = None  # the pads when steering began
        self.pads: Pads | None = None

    def update(self, elapsed: float, steered: bool) -> None:
        """After each accepted frame. Toward a goal pads stick, until `move_on` is called."""
        self._waited += elapsed
        if self._waited < DECIDE_EVERY:
            return
        grasp = self._grasp
        self.pads = pads = self._observer.observe_grasp(grasp, self._waited)
        self._planted_for = (self._planted_for + self._waited) * pads.touching
        self._waited = 0.0
        if self._homes is None or not steered:
            self._homes = pads.centre
        states = (
            np.full(len(pads.touching), STICKING) if steered else self._rule(pad_features(pads))
        )
        for finger, pad in enumerate(grasp.pads):
            if finger in grasp.travels:
                continue
            settled = self._planted_for[finger] > SETTLING
            strained = not steered and grasp.anchors.strain[pad] > OUT_OF_RANGE
            grasp.anchors.state[pad] = states[finger] if settled else STICKING
            if settled and (states[finger] == BREAKING or strained) and self._spare(finger):
                self._start(finger, lifted=True, steered=False)
        self._keep_the_hold()

    def move_on(self, finger: int) -> None:
        """A finger is out of range. It lifts if the others can hold, and slides if not."""
        if self.pads is not None:
            self._start(finger, lifted=self._spare(finger), steered=True)

    def _spare(self, finger: int) -> bool:
        """The thumb never is: a hand that holds without it looks as if it doesn't."""
        others = self._grasp.anchors.active & (self._grasp.rig.layout.finger != finger)
        opposed = (others & (self._grasp.rig.layout.finger > THUMB)).any()
        return finger != THUMB and bool(opposed) and not self._grasp.unsteadiness(others)

    def _start(self, finger: int, lifted: bool, steered: bool) -> None:
        assert self.pads is not None
        grasp, pads = self._grasp, self.pads
        plan = Plan.decoded(shipped("regrasp")(plan_inputs(pad_features(pads)[finger], steered)))
        if steered:
            plan = plan._replace(step=self._on_track(pads, finger, plan.step))
        path: Array = pads.centre[finger] + plan.offsets(pads.normal[finger] * lifted)
        duration = min(max(plan.duration, SHORTEST), LONGEST)
        weight = STEERED_PATH_WEIGHT if steered else PATH_WEIGHT
        grasp.send(finger, Travel(self._observer.to_hand(path), duration, lifted, weight))
        self._planted_for[finger] = 0.0
        self._unsteadiness = grasp.unsteadiness(grasp.anchors.active)

    def _on_track(self, pads: Pads, finger: int, step: Array) -> Array:
        """Without sideways drift, which over many regrasps would carry a pad off the object."""
        assert self._homes is not None
        side = np.cross(pads.normal[finger], pads.velocity[finger])
        drift = pads.centre[finger] + step - self._homes[finger]
        return step - side * (side @ drift) / (side @ side + 1e-12)

    def _keep_the_hold(self) -> None:
        """Fingers stop where they are if the hold weakens while they travel."""
        grasp = self._grasp
        if grasp.travels and grasp.unsteadiness(grasp.anchors.active) > self._unsteadiness + 1e-3:
            for finger in list(grasp.travels):
                grasp.land(finger)
