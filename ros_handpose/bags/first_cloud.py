"""One real cloud, for evaluation and the benchmark."""

from pathlib import Path

from ros_handpose.bags.reader import open_bag
from ros_handpose.errors import InputError
from ros_handpose.messages.clouds import cloud_points
from ros_handpose.messages.topics import SCENE_POINTS
from ros_handpose.scene.cloud import Cloud
from ros_handpose.scene.clouds.still import levelled, read_cloud
from ros_handpose.tracking.samples import SECOND


def first_cloud(path: Path) -> Cloud:
    """A camera's PCD or PLY file, or a bag's first cloud, with its largest plane at z = 0."""
    try:
        cloud = read_cloud(path) or _from_bag(path)
        return Cloud(SECOND, cloud.points, levelled(cloud), "camera")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_bag(path: Path) -> Cloud:
    with open_bag(path) as bag:
        names = [name for name, kind in bag.kinds.items() if kind == SCENE_POINTS.kind]
        for record in bag.records(names):
            return Cloud(0, cloud_points(record.message()))
    raise InputError("it has no PointCloud2 message")
