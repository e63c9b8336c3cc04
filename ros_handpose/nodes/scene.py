"""The scene node: known objects and clouds in, the prepared scene out."""

import numpy as np

from ros_handpose.contact.result import HandState
from ros_handpose.messages import topics
from ros_handpose.messages.scene_updates import SceneSender
from ros_handpose.messages.types import Message
from ros_handpose.nodes.base import StageNode
from ros_handpose.nodes.channels import HAND_SAMPLED, SCENE, SCENE_REQUEST
from ros_handpose.nodes.port import LATCHED_DEPTH
from ros_handpose.scene.clouds import sample_scene
from ros_handpose.scene.meshes import triangle_shape
from ros_handpose.scene.stage import SceneStage

CLOUD_DEPTH = 4  # room for the newest cloud of several cameras

_TETRAHEDRON = 0.02 * np.eye(4, 3, -1)[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],]


class _SceneNode:
    def __init__(self, node: StageNode) -> None:
        self._node, self._inputs = node, node.feed.inputs
        self._stage = SceneStage(node.settings.scene)
        self._sender, self._send = SceneSender(), node.sender(SCENE)
        self._sent = self._stage.scene
        self._take_cloud = node.guarded(topics.SCENE_POINTS.name, self._update_cloud)
        reliability = node.settings.input.scene_reliability
        node.feed.subscribe(topics.SCENE_OBJECTS, self._on_objects, reliability, LATCHED_DEPTH)
        node.feed.subscribe(topics.SCENE_POINTS, self._on_cloud, reliability, CLOUD_DEPTH)
        for channel in HAND_SAMPLED.values():
            node.receive(channel, self._on_hand)
        node.receive(SCENE_REQUEST, lambda _: node.loop.later(SCENE_REQUEST, self._send_whole))
        node.report("scene", self._stage.status)

    def _on_objects(self, msg: Message, arrival: int) -> None:
        self._node.loop.later(SCENE, self._send_changes)
        self._stage.update_objects(*self._inputs.objects(msg, arrival, self._stage.scene))

    def _on_cloud(self, msg: Message, arrival: int) -> None:
        """Of each camera's clouds that have queued up, only the newest is used."""
        key = topics.SCENE_POINTS, msg.header.frame_id
        self._node.loop.later(key, lambda: self._take_cloud(msg, arrival))

    def _update_cloud(self, msg: Message, arrival: int) -> None:
        self._node.loop.later(SCENE, self._send_changes)
        self._stage.update_cloud(self._inputs.cloud(msg, arrival))

    def _on_hand(self, hand: HandState) -> None:
        self._node.loop.later(SCENE, self._send_changes)
        self._inputs.clock.observe(hand.stamp, self._node.now())
        self._stage.observe_hand(hand.intent.side, hand.stamp, hand.keypoints, hand.placements)

    def _send_changes(self) -> None:
        if self._stage.scene is not self._sent:
            self._sent = self._stage.scene
            self._send(self._sender.update(self._sent))

    def _send_whole(self) -> None:
        self._sent = self._stage.scene
        self._send(self._sender.update(self._sent, whole=True))


def attach(node: StageNode) -> None:
    sample_scene.warm_up()
    triangle_shape(_TETRAHEDRON)  # compiles what meshes need
    _SceneNode(node)
