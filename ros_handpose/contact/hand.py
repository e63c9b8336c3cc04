"""One of the operator's hands through the life of its grasps."""

import numpy as np

from ros_handpose.contact.carrying import Carrying
from ros_handpose.contact.grasp import LEADING_RANGE, Grasp
from ros_handpose.contact.poser import Posed, Wish
from ros_handpose.contact.result import HandState
from ros_handpose.contact.rig import Rig
from ros_handpose.contact.settings import ContactSettings
from ros_handpose.contact.survey import survey
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import JOINT_COUNT, HumanHand
from ros_handpose.intent.result import Intent
from ros_handpose.scene.field import Field, pack, within
from ros_handpose.scene.snapshot import ObjectKey, Scene

CLOSE_ABOVE, OPEN_BELOW = 0.4, 0.2  # the intent's probability of holding
OPEN_AFTER = 0.06
_LEAST_PRECISION = np.eye(JOINT_COUNT) * 0.01  # keeps the problem well posed without realism


class ContactHand:
    def __init__(self, hand: HumanHand, settings: ContactSettings, carrying: Carrying) -> None:
        self.hand, self._settings, self._carrying = hand, settings, carrying
        rig = Rig.from_hand(hand.tree, hand.skin, settings.wrist_yield)
        self.grasp = Grasp(rig, settings.friction, settings.iterations)
        self._key: ObjectKey | None = None  # what the fingers are closing on
        self._closing, self._doubt = False, 0.0

    def reset(self) -> None:
        self._turn_to(None)
        self.grasp.last, self._closing = None, False

    def step(self, intent: Intent, sources: Scene, goal: Pose | None) -> HandState:
        """`sources` has the objects where their sources put them."""
        side, wrist, carrying = intent.side, intent.wrist, self._carrying
        scene = sources.placed(carrying.placements)
        field = pack(scene)
        self._turn_to(self._chosen(intent, scene, field))
        row = scene.index(self._key)
        precision = self._settings.realism * intent.precision + _LEAST_PRECISION
        wish = Wish(wrist.pose, intent.joints, precision, wrist.elapsed)
        if row < 0:
            posed = self.grasp.attempt(wish, field)
            self.grasp.accept(posed)
            return self._state(intent, posed)
        item, pose = sources.objects[row], scene.objects[row].pose
        tracked, held = wrist.stamp < item.tracked_until, carrying.held(side) is not None
        if held:
            pose = item.pose if tracked else carrying.carried(side, wrist.pose)
            field.position[row], field.rotation[row] = pose.position, pose.rotation
        posed = self.grasp.attempt(wish, field, row)
        self.grasp.accept(posed)
        if not self.grasp.holds:
            carrying.release(side)
        elif held and not tracked:
            carrying.carry(side, wrist.pose, item, pose)
        else:
            carrying.take(side, wrist.pose, item, pose, tracked)
        return self._state(intent, posed)

    def _turn_to(self, key: ObjectKey | None) -> None:
        if key != self._key:
            self._key = key
            self.grasp.let_go()
            self._carrying.release(self.hand.side)

    def _chosen(self, intent: Intent, scene: Scene, field: Field) -> ObjectKey | None:
        self._doubt = self._doubt + intent.wrist.elapsed if intent.hold < OPEN_BELOW else 0.0
        self._closing = self._doubt < OPEN_AFTER if self._closing else intent.hold > CLOSE_ABOVE
        if not self._closing:
            return None
        if self.grasp.anchors.active.any() and scene.index(self._key) >= 0:
            return self._key
        rig, last, spans = self.grasp.rig, self.grasp.last, {}
        if last is None:
            return None
        for row in within(field, tuple(last.wrist.position), rig.reach):
            if not field.static[row]:
                gap = survey(rig.skin, rig.patch, last.links, field, np.array([row])).gap
                pads = gap[self.grasp.pads]
                key = scene.objects[row].key
                if pads.min() < LEADING_RANGE:
                    spans[key] = pads[0] + pads[1:].min() - 0.01 * (key == intent.target)
        return min(spans, key=spans.__getitem__, default=None)

    def _state(self, intent: Intent, posed: Posed) -> HandState:
        held, placements = self._carrying.held(intent.side), self._carrying.placements
        return HandState(
            intent,
            posed.wrist,
            posed.joints,
            self.hand.keypoints_at(posed.joints, posed.wrist),
            self.grasp.contacts(),
            held,
            None if held is None else placements[held].pose,
            placements,
            self._key,
        )
