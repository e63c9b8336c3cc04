"""Which of a holding hand's pads stick, slide or move on, and where they go."""

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.features import PadObserver, Pads, pad_features
from ros_handpose.contact.grasp import Grasp
from ros_handpose.contact.network import shipped
from ros_handpose.contact.regrasp import LONGEST, SHORTEST, Plan, Travel, plan_inputs
from ros_handpose.contact.result import BREAKING, SLIDING, STICKING
from ros_handpose.contact.slip import SLIP_RULES
from ros_handpose.hand.human import HumanHand
from ros_handpose.hand.skin import THUMB

DECIDE_EVERY = 0.03  # seconds
SETTLING = 0.2  # seconds for which a pad that has landed stays
OUT_OF_RANGE = 0.0012  # of strain: the finger can't keep up with its contact


class Gait:
    """Lives as long as one grasp."""

    def __init__(self, grasp: Grasp, hand: HumanHand, slip_rule: str) -> None:
        self._grasp, self._rule = grasp, SLIP_RULES[slip_rule]
        self._observer = PadObserver(hand.side, hand.length)
        self._planted_for = np.zeros(grasp.rig.fingers)
        self._waited = self._unsteadiness = 0.0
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
        states = (
            np.full(len(pads.touching), STICKING) if steered else self._rule(pad_features(pads))
        )
        for finger, pad in enumerate(grasp.pads):
            if finger in grasp.travels:
                continue
            settled = self._planted_for[finger] > SETTLING
            strained = not steered and grasp.anchors.strain[pad] > OUT_OF_RANGE
            grasp.states[pad] = states[finger] if settled else STICKING
            if settled and (states[finger] == BREAKING or strained) and self._spare(finger):
                self._start(finger, lifted=True, steered=False)
        self._keep_the_hold()

    def move_on(self, finger: int | None) -> None:
        """Move a finger, or the one that has stayed longest: lifted if it can be spared."""
        if self.pads is not None:
            finger = int(self._planted_for.argmax()) if finger is None else finger
            self._start(finger, lifted=self._spare(finger), steered=True)

    def _spare(self, finger: int) -> bool:
        """The thumb never is: a hand that holds without it looks as if it doesn't."""
        others = self._grasp.anchors.active & (self._grasp.rig.patch_finger != finger)
        opposed = (others & (self._grasp.rig.patch_finger > THUMB)).any()
        return finger != THUMB and bool(opposed) and not self._grasp.unsteadiness(others)

    def _start(self, finger: int, lifted: bool, steered: bool) -> None:
        assert self.pads is not None
        grasp, pads = self._grasp, self.pads
        plan = Plan.decoded(shipped("regrasp")(plan_inputs(pad_features(pads)[finger], steered)))
        path: Array = pads.centre[finger] + plan.offsets(pads.normal[finger] * lifted)
        duration = min(max(plan.duration, SHORTEST), LONGEST)
        grasp.travels[finger] = Travel(self._observer.to_hand(path), duration, lifted)
        grasp.states[grasp.pads[finger]] = BREAKING if lifted else SLIDING
        self._planted_for[finger] = 0.0
        self._unsteadiness = grasp.unsteadiness(grasp.anchors.active)
        if lifted:
            grasp.anchors.active[grasp.rig.patch_finger == finger] = False

    def _keep_the_hold(self) -> None:
        """Fingers stop where they are if the hold weakens while they travel."""
        grasp = self._grasp
        if grasp.travels and grasp.unsteadiness(grasp.anchors.active) > self._unsteadiness + 1e-3:
            for finger in list(grasp.travels):
                grasp.land(finger)
