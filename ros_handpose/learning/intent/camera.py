"""An episode as a depth camera shows it: one noisy view, made into objects as at run time."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ros_handpose.arrays import Array, kernel
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import add, scale, vector
from ros_handpose.learning.intent.episodes import Episode, Prop, Random
from ros_handpose.learning.intent.paths import Path, yawed
from ros_handpose.scene.clouds.view import objects_in_view
from ros_handpose.scene.field import Field, nearest, query
from ros_handpose.scene.snapshot import SceneObject

_PIXELS, _PIXEL_ANGLE = 112, 0.0055
_FURTHEST = 1.5


def depth_view(field: Field, camera: Array, centre: Array, noise: float, random: Random) -> Array:
    """The points (N, 3) that a camera sees when it looks at `centre`."""
    pixels = (np.indices((_PIXELS, _PIXELS)).reshape(2, -1).T - _PIXELS / 2) * _PIXEL_ANGLE
    facing = Rotation.align_vectors([centre - camera], [(0, 0, 1)])[0]
    rays = facing.apply(np.c_[pixels, np.ones(len(pixels))])
    rays = np.ascontiguousarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))
    depth = _trace(field, camera, rays)
    hit = depth < _FURTHEST
    return camera + rays[hit] * (depth[hit] + random.normal(0, noise, hit.sum()))[:, None]


def through_camera(episode: Episode, random: Random) -> Episode:
    """With each prop replaced by what the first view makes of it; unchanged if a target is lost."""
    field, centre = episode.field(), episode.props[0].position[0]
    offset = np.array([random.uniform(0.3, 0.7), 0.0, random.uniform(0.25, 0.7)])
    camera = centre + yawed(random.uniform(0, 2 * np.pi)) @ offset
    seen = objects_in_view(
        depth_view(field, camera, centre, random.uniform(0.0005, 0.003), random), camera
    )
    owners = [-1 if item.static else _owner(field, item) for item in seen]
    targets = set(episode.target[episode.target >= 0].tolist())
    if not targets <= set(owners):
        return episode
    props = [_carried(item, episode, owner) for item, owner in zip(seen, owners, strict=True)]
    target = np.array([owners.index(row) if row >= 0 else -1 for row in episode.target])
    return replace(episode, props=tuple(props), target=target)


def _owner(field: Field, item: SceneObject) -> int:
    """The prop that most of a seen object's points lie on."""
    rows = query(field, item.pose.apply(item.shape.points.astype(float)))[2]
    return int(np.bincount(rows).argmax()) if len(rows) else -1


def _carried(item: SceneObject, episode: Episode, owner: int) -> Prop:
    if owner < 0:
        pose = item.pose
        return Prop.still(item.shape, pose.position, pose.rotation, len(episode), item.static)
    prop = episode.props[owner]
    offset = Pose(prop.position[0], prop.rotation[0]).inverse() @ item.pose
    return Prop(item.shape, *Path(prop.position, prop.rotation).carrying(offset))


@kernel
def _trace(field: Field, camera: Array, rays: Array) -> Array:
    """Sphere tracing: step along each ray by the distance to the nearest surface."""
    depth, rows = np.zeros(len(rays)), np.arange(len(field.kind))
    for i in range(len(rays)):
        step = 0.15
        while step > 0.0005 and depth[i] < _FURTHEST:
            depth[i] += step
            step = nearest(field, rows, add(vector(camera), scale(vector(rays[i]), depth[i])))[0]
    return depth
