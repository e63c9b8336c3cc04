import numpy as np
import pytest

from ros_handpose.errors import InputError
from ros_handpose.geometry.pose import Pose
from ros_handpose.messages import topics, types, wire

STAMP = 1_700_000_000_123_456_789
POSE = Pose.from_quaternion((1, 2, 3), (0.1, 0.2, 0.3, 0.9))
POINTS = np.arange(63.0).reshape(21, 3)


@pytest.mark.parametrize("frame", ["", "w", "map", "a_much_longer_name", "mündung"])
def test_templates_give_the_bytes_of_the_plain_serializer(frame):
    pairs = [
        (wire.pose_bytes(STAMP, frame, POSE), types.pose_stamped(STAMP, frame, POSE)),
        (wire.points_bytes(STAMP, frame, POINTS), types.pose_array(STAMP, frame, POINTS)),
        (
            wire.joint_state_bytes(STAMP, (frame, "b"), np.array([0.5, -1])),
            types.joint_state(STAMP, (frame, "b"), [0.5, -1]),
        ),
    ]
    for fast, plain in pairs:
        assert fast == types.serialize(plain)


def test_rclpy_reads_them_and_we_read_rclpys():
    serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS 2")
    from tf2_msgs.msg import TFMessage

    data = wire.transforms_bytes(STAMP, (("a", "bc"), ("bc", "def")), np.arange(14.0))
    theirs = serialization.deserialize_message(data, TFMessage)
    ours = types.deserialize(serialization.serialize_message(theirs), topics.TF.kind)
    for last in theirs.transforms[1], ours.transforms[1]:
        assert (last.child_frame_id, types.nanoseconds(last.header.stamp)) == ("def", STAMP)
        assert types.transform_numbers(last.transform) == ((7, 8, 9), (10, 11, 12, 13))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_is_never_published(bad):
    with pytest.raises(InputError, match="not finite"):
        wire.joint_state_bytes(STAMP, ("a", "b"), np.array([0, bad]))
