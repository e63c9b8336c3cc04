"""The contact node: the intent in, the final pose of each hand out."""

from ros_handpose.contact.stage import ContactStage
from ros_handpose.hand.anatomy import USUAL_LENGTH
from ros_handpose.intent.result import Intent
from ros_handpose.messages import topics
from ros_handpose.messages.outputs import HandMessages
from ros_handpose.nodes.base import StageNode
from ros_handpose.nodes.channels import HAND, HAND_SAMPLED, INTENT
from ros_handpose.nodes.warm_up import warm_up_contact
from ros_handpose.tracking.samples import SIDES, Side

_OUTPUTS = (topics.JOINT_STATES, topics.KEYPOINTS, topics.CONTACTS, topics.OBJECT_POSE)


def attach(node: StageNode) -> None:
    if not node.settings.hand.enabled:
        return
    warm_up_contact(node.settings)
    stage = ContactStage(node.settings.contact)
    node.report("contact", stage.status)
    for side in SIDES:
        _wire(node, stage, side)


def _wire(node: StageNode, stage: ContactStage, side: Side) -> None:
    scenes, inputs = node.follow_scene(), node.feed.inputs
    messages = HandMessages(side, node.settings)
    send, send_sampled = node.sender(HAND[side]), node.sender(HAND_SAMPLED[side])

    def on_intent(intent: Intent) -> None:
        hand = stage.step(intent, scenes.scene.at(intent.wrist.stamp))
        outgoing = messages.of(hand)
        node.publish(*next(outgoing))  # the joint states, ahead of all other work
        send(hand)
        node.publish_all(outgoing)
        send_sampled(hand)
        inputs.clock.observe(hand.stamp, node.now())

    node.advertise(topics.TF, *(group[side] for group in _OUTPUTS))
    node.publish(*messages.description(node.settings.hand.length or USUAL_LENGTH))
    node.feed.subscribe(
        topics.OBJECT_GOAL[side], lambda *got: stage.set_goal(side, *inputs.goal(*got))
    )
    node.receive(INTENT[side], on_intent)
