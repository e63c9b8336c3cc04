"""The arm stage: tracked poses in, the body's frames out."""

import math

import numpy as np

from ros_handpose.arm.result import BodyFrames
from ros_handpose.arm.settings import ArmSettings, BodySettings
from ros_handpose.arm.sizes import SKULL_BASE, USUAL_HEIGHT, BodySizes
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.tracking.samples import SIDES, Side, Status, TrackedPose


def _facing(position: np.ndarray, yaw: float) -> Pose:
    return Pose.from_quaternion(position, (0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))


class ArmStage:
    def __init__(self, settings: ArmSettings, body: BodySettings) -> None:
        self.sizes = BodySizes.of_height(body.height or USUAL_HEIGHT)
        self.offsets: dict[Side, Pose] = dict.fromkeys(SIDES, IDENTITY)
        self._torso = _facing(np.array(body.shoulders), body.facing)
        self._yields: dict[Side, Pose] = dict.fromkeys(SIDES, IDENTITY)

    def mounted(self, tracked: TrackedPose) -> TrackedPose:
        return tracked

    def follow(self, side: Side, wrist_yield: Pose) -> None:
        self._yields[side] = wrist_yield

    def status(self) -> Status:
        return {"height": self.sizes.height}

    def step(self, tracked: TrackedPose) -> BodyFrames:
        side, sizes = tracked.tracker, self.sizes
        if side == "head":
            *_, z, w = tracked.pose.quaternion
            top = tracked.pose.apply(np.array(SKULL_BASE)) - (0, 0, sizes.neck)
            self._torso = _facing(top, 2 * math.atan2(z, w))
            return BodyFrames(tracked.stamp, {"head": tracked.pose, "torso": self._torso}, sizes)
        if tracked.fresh:
            self._yields[side] = IDENTITY
        wrist, out = tracked.pose @ self._yields[side], 1.0 if side == "left" else -1.0
        reach = wrist.position - self._torso.apply(np.array((0, out * sizes.shoulder_width / 2, 0)))
        axis = reach / (np.linalg.norm(reach) + 1e-12)
        span = min(max(math.hypot(*reach), 0.1), 0.995 * (sizes.upper_arm + sizes.forearm))
        shoulder = wrist.position - span * axis
        hinge = np.cross(axis, self._torso.rotation @ (-0.5, 0.5 * out, -0.7))
        hinge /= np.linalg.norm(hinge) + 1e-12
        along = (span**2 + sizes.upper_arm**2 - sizes.forearm**2) / (2 * span)
        across = math.sqrt(sizes.upper_arm**2 - along**2)
        elbow = shoulder + along * axis + across * np.cross(hinge, axis)
        poses = {f"{side}_wrist": wrist}
        for name, start, end in (
            ("shoulder", shoulder, elbow),
            ("elbow", elbow, wrist.position),
            ("forearm", (elbow + wrist.position) / 2, wrist.position),
        ):
            x = (end - start) / np.linalg.norm(end - start)
            poses[f"{side}_{name}"] = Pose(start, np.column_stack((x, hinge, np.cross(x, hinge))))
        return BodyFrames(tracked.stamp, poses, sizes)
