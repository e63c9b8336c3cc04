import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ros_handpose.errors import InputError
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.tracking.clock import HandClock
from ros_handpose.tracking.frames import FrameBuffer
from ros_handpose.tracking.samples import SECOND

T = 1_700_000_000 * SECOND


def along_x(x, yaw=0.0):
    return Pose(np.array([x, 0.0, 0.0]), Rotation.from_euler("z", yaw).as_matrix())


def test_a_look_up_crosses_the_tree_as_matrices_do():
    random, buffer, matrices = np.random.default_rng(0), FrameBuffer(), {"0": np.eye(4)}
    for child in range(1, 12):
        parent, pose = (
            str(random.integers(child)),
            Pose.from_quaternion(*np.split(random.normal(size=7), [3])),
        )
        buffer.insert(parent, str(child), T, pose, T, static=child % 2 == 0)
        local = np.block([[pose.rotation, pose.position[:, None]], [np.eye(4)[3]]])
        matrices[str(child)] = matrices[parent] @ local
    for target in matrices:
        for source in matrices:
            pose = buffer.lookup(target, source, T, T)
            expected = np.linalg.inv(matrices[target]) @ matrices[source]
            assert np.c_[pose.rotation, pose.position] == pytest.approx(expected[:3])


def test_it_interpolates_and_never_waits():
    buffer = FrameBuffer()
    buffer.insert("world", "cart", T + SECOND // 10, along_x(1, 1), T)
    buffer.insert("world", "cart", T, along_x(0), T)  # out of order
    quarter = buffer.lookup("world", "cart", T + SECOND // 40, T)
    assert quarter.distance_to(along_x(0.25, 0.25)) == pytest.approx((0, 0), abs=1e-9)
    for stamp in T + SECOND, 0, 5 * SECOND:  # ahead, none, and from another clock
        assert buffer.lookup("world", "cart", stamp, T).position[0] == 1


def test_a_looping_bag_starts_afresh_and_memory_is_bounded():
    buffer = FrameBuffer()
    for k in range(3000):
        buffer.insert("world", "cart", T + k * SECOND // 100, along_x(k), T)
    assert buffer.lookup("world", "cart", T + 25 * SECOND, T).position[0] == 2500
    assert buffer.lookup("world", "cart", T + SECOND, T).position[0] != 100
    buffer.insert("world", "cart", T, along_x(-1), T)
    assert buffer.lookup("world", "cart", T + 25 * SECOND, T).position[0] == -1


def test_what_can_not_be_answered_says_why():
    buffer = FrameBuffer()
    buffer.insert("world", "cart", T, IDENTITY, T)
    buffer.insert("a", "b", T, IDENTITY, T)
    buffer.insert("b", "a", T, IDENTITY, T)
    for frame, arrival, cause in (
        ("x", T, "no transform"),
        ("a", T, "loop"),
        ("cart", 2 * T, "stop"),
    ):
        with pytest.raises(InputError, match=cause):
            buffer.lookup("world", frame, T, arrival)


@pytest.mark.parametrize("header", [0, 12 * SECOND, T + 3 * SECOND, T - 29 * 86400 * SECOND])
def test_a_side_input_on_another_clock_gets_the_hands_time(header):
    clock, arrival = HandClock(), T + 500 * SECOND
    clock.observe(T, arrival)
    assert clock.stamp(header, arrival + 7) == T + 7
    assert clock.stamp(T - 1000, arrival + 7) == T - 1000


def test_an_input_from_before_the_first_pose_is_timed_again():
    clock, arrival, stamps = HandClock(), T + 500 * SECOND, []
    clock.take("grip", lambda: stamps.append(clock.stamp(0, arrival)))
    clock.expect(T, arrival + 7)
    assert stamps == [arrival, T - 7]
