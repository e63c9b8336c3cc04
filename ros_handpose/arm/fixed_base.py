"""A three-joint robot arm on a fixed base, driven by the same triangle as a person's arm.

The base turns about z; the shoulder, on that axis, and the elbow turn about y; links run along x.
"""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ros_handpose.arm.closed_form import elbow_between
from ros_handpose.arrays import Array
from ros_handpose.errors import InputError
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.rotations import matrix_from_rotvec

SHIPPED_URDF = Path(__file__).with_name("fixed_arm.urdf")
LARGEST_URDF = 2**22
ON_THE_AXIS = 0.005  # metres; a target this near the base's axis leaves the base as it is
_AXES = np.array([[0, 0, 1], [0, 1, 0], [0, 1, 0], [0, 0, 0]], float)
_ALONG = (2, 2, 0, 0)  # the one axis that each joint's origin may lie on


class Joint(NamedTuple):
    name: str
    parent: str
    child: str
    origin: Array
    limits: tuple[float, float, float]  # lower, upper, speed


class FixedArm:
    """`joints` starts as near zero as the limits allow, and never leaves them."""

    def __init__(self, path: Path = SHIPPED_URDF) -> None:
        try:
            with path.open("rb") as file:
                content = file.read(LARGEST_URDF + 1)
            if len(content) > LARGEST_URDF:
                raise ValueError(f"larger than {LARGEST_URDF // 2**20} MB")
            robot = ElementTree.fromstring(content)
            self.chain = _chain(robot)
        except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
            raise InputError(f"can't use {path} as a three-joint arm: {error}") from None
        self.urdf = ElementTree.tostring(robot, encoding="unicode")
        self.names = tuple(joint.name for joint in self.chain[:3])
        self._lower, self._upper, self._speed = np.transpose([j.limits for j in self.chain[:3]])
        self.joints = self._goal = np.zeros(3).clip(self._lower, self._upper)

    def aim(self, target: Array) -> None:
        """Make for a point in the base's frame, or for the nearest one in reach."""
        upper, lower = self.chain[2].origin[0], self.chain[3].origin[0]
        x, y, z = target - self.chain[0].origin - self.chain[1].origin
        out = math.hypot(x, y)
        span = min(max(math.hypot(out, z), abs(upper - lower) + 1e-6), upper + lower)
        cosine, sine = math.cos(math.atan2(z, out)), math.sin(math.atan2(z, out))
        end, above = (span * cosine, 0.0, span * sine), (-sine, 0.0, cosine)
        elbow = elbow_between((0.0, 0.0, 0.0), end, above, upper, lower)
        shoulder = -math.atan2(elbow[2], elbow[0])
        forearm = -math.atan2(end[2] - elbow[2], end[0] - elbow[0])
        base = self._nearest_turn(math.atan2(y, x)) if out > ON_THE_AXIS else self.joints[0]
        bend = abs(math.remainder(forearm - shoulder, math.tau))
        shoulder -= math.tau * (shoulder > math.pi / 2)  # leaning back, past the vertical
        self._goal = np.clip((base, shoulder, bend), self._lower, self._upper)

    def advance(self, seconds: float) -> None:
        """Move toward the goal, no faster than the URDF allows."""
        most = self._speed * seconds
        self.joints = self.joints + np.clip(self._goal - self.joints, -most, most)

    def links(self) -> list[Pose]:
        """Each joint's child in its parent."""
        turns = _AXES * np.append(self.joints, 0.0)[:, None]
        return [
            Pose(j.origin, matrix_from_rotvec(t)) for j, t in zip(self.chain, turns, strict=True)
        ]

    def _nearest_turn(self, heading: float) -> float:
        """Of the angles that face this way: one within the limits, and then the nearest."""
        nearest = self.joints[0] + math.remainder(heading - self.joints[0], math.tau)
        angles = nearest + math.tau * np.array([0, -1, 1])
        return float(angles[np.abs(angles.clip(self._lower[0], self._upper[0]) - angles).argmin()])


def _chain(robot: ElementTree.Element) -> list[Joint]:
    elements = {_attribute(joint, "parent", "link"): joint for joint in robot.findall("joint")}
    roots = set(elements) - {_attribute(joint, "child", "link") for joint in elements.values()}
    if len(robot.findall("joint")) != 4 or len(elements) != 4 or len(roots) != 1:
        raise ValueError("it needs a chain of three revolute joints, then a fixed one to the tip")
    chain, link = [], roots.pop()
    for index in range(4):
        chain.append(_joint(elements[link], index))
        link = chain[-1].child
    return chain


def _joint(element: ElementTree.Element, index: int) -> Joint:
    name, kind = element.get("name", ""), "revolute" if index < 3 else "fixed"
    if element.get("type") != kind:
        raise ValueError(f"joint {name!r} must be {kind}")
    origin, along = _numbers(element, "origin", "xyz", "0 0 0"), _ALONG[index]
    askew = np.delete(origin, along).any() or _numbers(element, "origin", "rpy", "0 0 0").any()
    if askew or (along == 0 and origin[0] <= 0):
        raise ValueError(f"the origin of {name!r} must be along {'xyz'[along]}, and not turned")
    lower = upper = speed = 0.0
    if kind == "revolute":
        if not np.array_equal(_numbers(element, "axis", "xyz", "1 0 0"), _AXES[index]):
            raise ValueError(f"joint {name!r} must turn about {'zyy'[index]}")
        keys = "lower", "upper", "velocity"
        lower, upper, speed = (_numbers(element, "limit", key, "0")[0] for key in keys)
        if not (lower < upper and speed > 0):
            raise ValueError(f"joint {name!r} needs limits with lower < upper, and a velocity")
    links = _attribute(element, "parent", "link"), _attribute(element, "child", "link")
    return Joint(name, *links, origin, (lower, upper, speed))


def _attribute(element: ElementTree.Element, tag: str, key: str, default: str = "") -> str:
    found = element.find(tag)
    return default if found is None else found.get(key, default)


def _numbers(element: ElementTree.Element, tag: str, key: str, default: str) -> Array:
    numbers = np.array(_attribute(element, tag, key, default).split(), float)
    if len(numbers) != len(default.split()) or not np.isfinite(numbers).all():
        raise ValueError(f"joint {element.get('name')!r} has an unusable {tag} {key}")
    return numbers
