"""ROS messages without ROS: rosbags' classes, and their bytes on the wire.

A bag stores those bytes and rclpy sends and receives them as they are, so one set of converters
serves both. The types used here have the same layout in Humble, Jazzy and Kilted.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from ros_handpose.errors import InputError
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.tracking.samples import SECOND

Message = Any

STORE = get_typestore(Stores.ROS2_JAZZY)
ARROW, CUBE, SPHERE, CYLINDER = range(4)
MESH_RESOURCE, TRIANGLE_LIST = 10, 11
ADD, DELETE, DELETEALL = 0, 2, 3
FLOAT32 = 7  # a PointField's datatype
LARGEST_CLOUD = 2**29
LARGEST_MESSAGE = 2**27  # of other kinds, whose every point is decoded into an object

_NO_BYTES = np.zeros(0, np.uint8)


def message(kind: str, /, **fields: Any) -> Message:
    """A message such as `message("std_msgs/String", data="a")`. Every field must be given."""
    return STORE.types[kind.replace("/", "/msg/")](**fields)


def serialize(msg: Message) -> bytes:
    return bytes(STORE.serialize_cdr(msg, msg.__msgtype__, little_endian=True))


def check_size(data: bytes, kind: str) -> None:
    if len(data) > (largest := LARGEST_CLOUD if kind.endswith("Cloud2") else LARGEST_MESSAGE):
        raise InputError(f"a message is larger than {largest // 2**20} MB")


def deserialize(data: bytes, kind: str) -> Message:
    """`kind` is a full name, such as `std_msgs/msg/String`."""
    check_size(data, kind)
    try:
        return STORE.deserialize_cdr(data, kind)
    except Exception as error:  # rosbags' generated code fails in many ways
        raise InputError(f"a message is not a whole {kind}") from error


def nanoseconds(time: Message) -> int:
    """Of a Time or a Duration."""
    return int(time.sec * SECOND + time.nanosec)


def pose_numbers(pose: Message) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """A Pose's position and quaternion."""
    p, q = pose.position, pose.orientation
    return (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)


def transform_numbers(transform: Message) -> tuple[tuple[float, ...], tuple[float, ...]]:
    p, q = transform.translation, transform.rotation
    return (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)


def duration(span: int) -> Message:
    return message("builtin_interfaces/Duration", sec=span // SECOND, nanosec=span % SECOND)


def header(stamp: int, frame: str) -> Message:
    time = message("builtin_interfaces/Time", sec=stamp // SECOND, nanosec=stamp % SECOND)
    return message("std_msgs/Header", stamp=time, frame_id=frame)


def point(xyz: Iterable[float], kind: str = "geometry_msgs/Point") -> Message:
    x, y, z = map(float, xyz)
    return message(kind, x=x, y=y, z=z)


def vector(xyz: Iterable[float]) -> Message:
    return point(xyz, "geometry_msgs/Vector3")


def quaternion(xyzw: Iterable[float]) -> Message:
    x, y, z, w = map(float, xyzw)
    return message("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)


def colour(rgba: Iterable[float]) -> Message:
    r, g, b, a = map(float, rgba)
    return message("std_msgs/ColorRGBA", r=r, g=g, b=b, a=a)


def pose_from_numbers(position: Iterable[float], xyzw: Iterable[float] = (0, 0, 0, 1)) -> Message:
    return message("geometry_msgs/Pose", position=point(position), orientation=quaternion(xyzw))


def pose_message(pose: Pose) -> Message:
    return pose_from_numbers(pose.position, pose.quaternion)


def pose_stamped(stamp: int, frame: str, pose: Pose) -> Message:
    return message(
        "geometry_msgs/PoseStamped", header=header(stamp, frame), pose=pose_message(pose)
    )


def pose_array(stamp: int, frame: str, points: Iterable[Iterable[float]]) -> Message:
    poses = [pose_from_numbers(position) for position in points]
    return message("geometry_msgs/PoseArray", header=header(stamp, frame), poses=poses)


def transform_stamped(
    stamp: int, parent: str, child: str, position: Iterable[float], xyzw: Iterable[float]
) -> Message:
    return message(
        "geometry_msgs/TransformStamped",
        header=header(stamp, parent),
        child_frame_id=child,
        transform=message(
            "geometry_msgs/Transform", translation=vector(position), rotation=quaternion(xyzw)
        ),
    )


def joint_state(stamp: int, names: Iterable[str], positions: Iterable[float]) -> Message:
    return message(
        "sensor_msgs/JointState",
        header=header(stamp, ""),
        name=list(names),
        position=np.fromiter(positions, float),
        velocity=np.zeros(0),
        effort=np.zeros(0),
    )


def point_cloud(stamp: int, frame: str, rows: Any, names: Iterable[str] = "xyz") -> Message:
    """A cloud of (N, K) `rows`, with one float32 field for each of K `names`."""
    fields = [
        message("sensor_msgs/PointField", name=name, offset=4 * i, datatype=FLOAT32, count=1)
        for i, name in enumerate(names)
    ]
    data = np.ascontiguousarray(rows, "<f4").reshape(-1).view(np.uint8)
    return message(
        "sensor_msgs/PointCloud2",
        header=header(stamp, frame),
        height=1,
        width=len(rows),
        fields=fields,
        is_bigendian=False,
        point_step=4 * len(fields),
        row_step=len(data),
        data=data,
        is_dense=bool(np.isfinite(rows).all()),
    )


def marker(stamp: int, frame: str, namespace: str = "", number: int = 0, **fields: Any) -> Message:
    """A grey unit cube at the origin, but for the `fields` given."""
    defaults: dict[str, Any] = _MARKER_DEFAULTS | {"points": [], "colors": []}
    return message(
        "visualization_msgs/Marker",
        header=header(stamp, frame),
        ns=namespace,
        id=number,
        **defaults | fields,
    )


def marker_array(markers: Iterable[Message]) -> Message:
    return message("visualization_msgs/MarkerArray", markers=list(markers))


_MARKER_DEFAULTS = {
    "type": CUBE,
    "action": ADD,
    "pose": pose_from_numbers(IDENTITY.position),
    "scale": vector((1, 1, 1)),
    "color": colour((0.7, 0.7, 0.7, 1)),
    "lifetime": duration(0),
    "frame_locked": False,
    "texture_resource": "",
    "texture": message(
        "sensor_msgs/CompressedImage", header=header(0, ""), format="", data=_NO_BYTES
    ),
    "uv_coordinates": [],
    "text": "",
    "mesh_resource": "",
    "mesh_file": message("visualization_msgs/MeshFile", filename="", data=_NO_BYTES),
    "mesh_use_embedded_materials": False,
}
