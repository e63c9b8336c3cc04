"""For comparison: a hand that welds what it takes to its wrist, as most VR does."""

from typing import NamedTuple

import numpy as np

from ros_handpose.geometry.pose import Pose
from ros_handpose.messages.drawing import palette
from ros_handpose.messages.drawing.marks import TEXT, Mark, PosedHand
from ros_handpose.messages.wire import pose_numbers

_ASIDE = 0.24


class Weld(NamedTuple):
    """A hand and its object, as they were when the grasp began."""

    hand: PosedHand
    item: Mark
    taken: Pose  # the object's

    def beside(self, wrist: Pose, torso: Pose) -> tuple[PosedHand, list[Mark]]:
        """The welded hand for the same wrist, on its outer side; its object, and a label."""
        side = self.hand.side
        aside = torso.rotation[:, 1] * (_ASIDE if side == "left" else -_ASIDE)
        wrist = Pose(wrist.position + aside, wrist.rotation)
        pose = wrist @ self.taken.relative_to(self.hand.wrist)
        above = (*(pose.position + np.array((0, 0, 0.12))), 0.0, 0.0, 0.0, 1.0)
        name = f"welded/{side}_object"
        return self.hand._replace(wrist=wrist, layer="welded"), [
            self.item._replace(key=(name, 0), pose=pose_numbers(pose), colour=palette.WELDED),
            Mark((name, 1), TEXT, (0.0, 0.0, 0.025), palette.LABEL, above, text="welded"),
        ]
