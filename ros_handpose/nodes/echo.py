"""The benchmarks' baseline: a bare rclpy node that answers each hand pose with a joint state."""

import contextlib
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("echo")
    publisher = node.create_publisher(JointState, "handpose/right/joint_states", 10)

    def answer(pose: Any) -> None:
        publisher.publish(JointState(header=pose.header))

    node.create_subscription(PoseStamped, "tracker/right_hand", answer, qos_profile_sensor_data)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
