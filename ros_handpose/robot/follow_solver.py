"""The motors that give a robot hand the shape of a person's. Lengths are the robot's."""

from typing import NamedTuple

from ros_handpose.arrays import Array, leaf_kernel
from ros_handpose.geometry.vectors import add, dot, norm, scale, store, sub, unit, vector
from ros_handpose.hand.tree import Links, Points, Tree, move_links, point_on
from ros_handpose.robot.least_squares import Equations, add_row, clear, descend, extend_row

# Gaps between a person's tips, in hand lengths. Trackers read a closed pinch as about 0.14.
PINCH_CLOSED, PINCH_OPEN = 0.165, 0.42
PINCH_WEIGHT = 12.0
COLLISION_WEIGHT = 150.0
DAMPING = 2e-4  # m² per rad² of one step
_LARGEST_STEP = 0.6
_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


class Likeness(NamedTuple):
    """What ties one robot hand to a person's. Finger 0 is the thumb."""

    marks: Points  # N points along the fingers
    finger: Array  # (N,)
    start: Array  # (N, 3) where that finger starts
    bones: Array  # (N, 3) how far the mark is along each of the person's three bones
    weight: Array  # (N,)
    tips: Array  # (F,) the marks that are tips
    gap_scale: Array  # (F,) metres of the robot's gap to the thumb, per hand length of the person's
    gap_weight: float
    rest: Array  # (M,)
    stiffness: float  # m² per rad² away from `rest`
    radian: Array  # (M,)
    spheres: Points
    radius: Array  # (S,)
    pairs: Array  # (P, 2) spheres to keep apart
    mirror: float  # -1 for a left hand that follows a right one, or the reverse


class Scratch(NamedTuple):
    links: Links
    equations: Equations
    targets: Array  # (N, 3)
    gaps: Array  # (F,) the person's
    centres: Array  # (S, 3)


@leaf_kernel
def follow(
    tree: Tree,
    likeness: Likeness,
    scratch: Scratch,
    keypoints: Array,
    length: float,
    iterations: int,
    motors: Array,
) -> None:
    """Improve `motors` in place, for keypoints in the hand frame of a hand `length` long."""
    _aim(likeness, scratch, keypoints, length)
    for _ in range(iterations):
        move_links(tree, motors, scratch.links)
        clear(scratch.equations)
        _shape(tree, likeness, scratch)
        for finger in range(1, len(likeness.tips)):
            _gap(tree, likeness, scratch, finger)
        _self_collision(tree, likeness, scratch)
        _posture(likeness, scratch.equations, motors)
        descend(scratch.equations, tree, likeness.radian, _LARGEST_STEP, motors)


@leaf_kernel
def _aim(likeness: Likeness, scratch: Scratch, keypoints: Array, length: float) -> None:
    """Lay the robot's bones along the directions of the person's, whatever their lengths."""
    for n in range(len(likeness.finger)):
        target, first = vector(likeness.start[n]), 1 + 4 * likeness.finger[n]
        for bone in range(3):
            x, y, z = unit(
                sub(vector(keypoints[first + bone + 1]), vector(keypoints[first + bone]))
            )
            target = add(target, scale((x, likeness.mirror * y, z), likeness.bones[n, bone]))
        store(scratch.targets[n], target)
    for finger in range(len(likeness.tips)):
        gap = sub(vector(keypoints[4 + 4 * finger]), vector(keypoints[4]))
        scratch.gaps[finger] = norm(gap) / length


@leaf_kernel
def _shape(tree: Tree, likeness: Likeness, scratch: Scratch) -> None:
    """Σ weight |mark − target|²"""
    for n in range(len(likeness.finger)):
        link = likeness.marks.link[n]
        mark = point_on(scratch.links, link, vector(likeness.marks.local[n]))
        error = sub(mark, vector(scratch.targets[n]))
        for axis in _AXES:
            used = extend_row(scratch.equations, 0, tree, scratch.links, link, mark, axis)
            add_row(scratch.equations, used, dot(error, axis), likeness.weight[n])


@leaf_kernel
def _gap(tree: Tree, likeness: Likeness, scratch: Scratch, finger: int) -> None:
    """w (|tip − thumb| − scale · gap · e(2 − e))², where e falls from 1 to 0 as a pinch closes."""
    ease = min(max((scratch.gaps[finger] - PINCH_CLOSED) / (PINCH_OPEN - PINCH_CLOSED), 0.0), 1.0)
    wanted = likeness.gap_scale[finger] * scratch.gaps[finger] * ease * (2.0 - ease)
    weight = likeness.gap_weight * (1.0 + PINCH_WEIGHT * (1.0 - ease) ** 2)
    marks, a, b = likeness.marks, likeness.tips[finger], likeness.tips[0]
    tip = point_on(scratch.links, marks.link[a], vector(marks.local[a]))
    thumb = point_on(scratch.links, marks.link[b], vector(marks.local[b]))
    distance = norm(sub(tip, thumb))
    # Tips that pull together also resist sliding past each other: the Hessian's other part.
    sideways = weight * max(1.0 - wanted / max(distance, 1e-9), 0.0)
    for row in range(4 if sideways > 0 else 1):
        way = unit(sub(tip, thumb)) if row == 0 else _AXES[row - 1]
        used = extend_row(scratch.equations, 0, tree, scratch.links, marks.link[a], tip, way)
        way = scale(way, -1.0)
        used = extend_row(scratch.equations, used, tree, scratch.links, marks.link[b], thumb, way)
        if row == 0:
            add_row(scratch.equations, used, distance - wanted, weight)
        else:
            add_row(scratch.equations, used, 0.0, sideways)


@leaf_kernel
def _self_collision(tree: Tree, likeness: Likeness, scratch: Scratch) -> None:
    """Σ w min(|a − b| − radii, 0)²"""
    links, link = scratch.links, likeness.spheres.link
    for s in range(len(link)):
        store(scratch.centres[s], point_on(links, link[s], vector(likeness.spheres.local[s])))
    for p in range(len(likeness.pairs)):
        a, b = likeness.pairs[p, 0], likeness.pairs[p, 1]
        first, second = vector(scratch.centres[a]), vector(scratch.centres[b])
        between, radii = sub(first, second), likeness.radius[a] + likeness.radius[b]
        if dot(between, between) < radii * radii:
            way = unit(between)
            used = extend_row(scratch.equations, 0, tree, links, link[a], first, way)
            used = extend_row(
                scratch.equations, used, tree, links, link[b], second, scale(way, -1.0)
            )
            add_row(scratch.equations, used, norm(between) - radii, COLLISION_WEIGHT)


@leaf_kernel
def _posture(likeness: Likeness, equations: Equations, motors: Array) -> None:
    """stiffness |motors − rest|² + DAMPING |step|²"""
    for m in range(len(motors)):
        per_radian = 1.0 / likeness.radian[m] ** 2
        equations.gradient[m] += likeness.stiffness * per_radian * (motors[m] - likeness.rest[m])
        equations.hessian[m, m] += (likeness.stiffness + DAMPING) * per_radian
