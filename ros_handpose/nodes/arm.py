"""The arm node: tracker poses in, the body's frames out on /tf."""

import os
from pathlib import Path
from typing import Any

from ros_handpose.arm.calibration import Calibrator
from ros_handpose.arm.profile import save_profile
from ros_handpose.arm.stage import ArmStage
from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import IDENTITY
from ros_handpose.messages import topics
from ros_handpose.messages.outputs import BodyMessages
from ros_handpose.nodes.base import StageNode
from ros_handpose.nodes.calibration import SERVICE
from ros_handpose.nodes.channels import BODY, HAND, MOUNTS
from ros_handpose.settings import Settings
from ros_handpose.tracking.devices import TRACKERS
from ros_handpose.tracking.samples import SIDES, TrackedPose

CALIBRATION_SECONDS = 15


class _ArmNode:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._stage = ArmStage(node.settings.arm, node.settings.body)
        self._calibrator = Calibrator(CALIBRATION_SECONDS)
        self._messages = BodyMessages(node.settings)
        self._send = {tracker: node.sender(BODY[tracker]) for tracker in TRACKERS}
        self._send_mounts = node.sender(MOUNTS)
        self._send_mounts(self._stage.offsets)
        self._first_pose = True
        node.advertise(topics.TF)
        for side in SIDES:
            node.receive(HAND[side], self._on_hand)
        node.on_pose(self._on_pose)
        node.serve(*SERVICE, self._calibrate)
        node.report("arm", self._stage.status)

    def _on_pose(self, tracked: TrackedPose) -> None:
        if self._first_pose:  # a stage that was attached to this process later has not heard yet
            self._first_pose = False
            self._send_mounts(self._stage.offsets)
        self._calibrator.see(tracked)
        tracked = self._stage.mounted(tracked)
        body = self._stage.step(tracked)
        self._node.publish_all(self._messages.of(body, tracked))
        self._send[tracked.tracker](body)

    def _on_hand(self, hand: HandState) -> None:
        self._stage.follow(hand.intent.side, hand.wrist_yield)

    def _calibrate(self, _: Any) -> tuple[bool, str]:
        calibration = self._calibrator.refine(self._stage.profile)
        path = _profile_path(self._node.settings)
        save_profile(calibration.profile, path)
        self._stage.use(calibration.profile)
        self._send_mounts(self._stage.offsets)
        return True, f"{calibration}; saved to {path}"


def _profile_path(settings: Settings) -> Path:
    default = Path(os.environ.get("ROS_HOME") or "~/.ros") / "handpose" / "profile.yaml"
    return Path(settings.body.profile or default).expanduser()


def attach(node: StageNode) -> None:
    throwaway = ArmStage(node.settings.arm, node.settings.body)
    for tracker in TRACKERS:
        throwaway.step(TrackedPose(1, tracker, IDENTITY, 1.0, True))
    _ArmNode(node)
