"""The intent node: hand poses in, a distribution over the fingers out."""

from dataclasses import replace

from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import human_hand
from ros_handpose.intent.stage import IntentStage
from ros_handpose.messages import topics
from ros_handpose.messages.outputs import IntentMessages
from ros_handpose.nodes import warm_up
from ros_handpose.nodes.base import StageNode
from ros_handpose.nodes.channels import HAND, INTENT, MOUNTS
from ros_handpose.scene.snapshot import Placements
from ros_handpose.settings import Settings
from ros_handpose.tracking.samples import SIDES, Side, TrackedPose, Tracker


class _IntentNode:
    def __init__(self, node: StageNode) -> None:
        settings = node.settings
        self._node, self._inputs, self._scenes = node, node.feed.inputs, node.follow_scene()
        self._messages = IntentMessages(settings)
        self._stages: dict[Tracker, IntentStage] = {
            side: IntentStage(side, settings.intent, settings.hand, settings.body.height)
            for side in SIDES
        }
        self._send = {side: node.sender(INTENT[side]) for side in SIDES}
        self._mounts: dict[Tracker, Pose] = {}
        self._placements: Placements = {}
        node.receive(MOUNTS, self._on_mounts)
        node.on_pose(self._on_pose, SIDES)
        for side in SIDES:
            self._wire(side)

    def _wire(self, side: Side) -> None:
        node, inputs, stage = self._node, self._inputs, self._stages[side]
        node.advertise(topics.INTENT[side], topics.TARGET[side])
        node.receive(HAND[side], self._on_hand)
        for topic, route in inputs.finger_routes(side, stage.set_grip, stage.set_keypoints).items():
            shared = topic == topics.JOY[side]  # several devices may take turns on it
            node.feed.subscribe(topic, route, depth=8 if shared else 1)
        node.report(f"{side} intent", stage.status)

    def _on_pose(self, tracked: TrackedPose) -> None:
        if (mount := self._mounts.get(tracked.tracker)) is not None:
            tracked = replace(tracked, pose=tracked.pose @ mount)
        scene = self._scenes.scene.at(tracked.stamp)
        intent = self._stages[tracked.tracker].step(
            tracked, scene.placed(self._placements, tracked)
        )
        self._send[intent.side](intent)
        self._node.publish_all(self._messages.of(intent, scene))

    def _on_hand(self, hand: HandState) -> None:
        self._placements = hand.placements
        self._stages[hand.intent.side].observe(hand.stamp, hand.joints, hand.held)

    def _on_mounts(self, mounts: dict[Tracker, Pose]) -> None:
        self._mounts = mounts


def _warm_up(settings: Settings) -> None:
    stage = IntentStage("right", settings.intent, settings.hand, settings.body.height)
    for k, tracked in enumerate(warm_up.wrists(6)):
        intent = stage.step(tracked, warm_up.SCENE)
        stage.observe(tracked.stamp, intent.joints, warm_up.BALL.key)
        if k >= 2:
            keypoints = human_hand("right").keypoints_at(intent.joints, tracked.pose)
            stage.set_keypoints(tracked.stamp, keypoints)
            stage.set_grip(tracked.stamp, 1.0)


def attach(node: StageNode) -> None:
    if node.settings.hand.enabled:
        _warm_up(node.settings)
        _IntentNode(node)
