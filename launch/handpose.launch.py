"""Starts the nodes, each restarted if it ends. `--show-args` lists the arguments."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchDescription
from ros_handpose.nodes.launching import ARGUMENTS, plan


def nodes(context):
    chosen = plan(context.launch_configurations)
    common = {
        "namespace": chosen.namespace,
        "remappings": chosen.remappings,
        "parameters": [{"use_sim_time": chosen.use_sim_time}],
        "output": "screen",
    }
    actions = [
        Node(
            package="ros_handpose",
            executable=f"{name}_node",
            arguments=chosen.arguments,
            respawn=True,
            respawn_delay=0.5,
            **common,
        )
        for name in chosen.nodes
    ]
    if chosen.rviz_arguments:
        actions.append(
            Node(package="rviz2", executable="rviz2", arguments=chosen.rviz_arguments, **common)
        )
    return actions


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
