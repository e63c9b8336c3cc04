"""Plays a bag into the nodes. It also takes every argument of handpose.launch.py."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from launch import LaunchDescription
from ros_handpose.nodes.launching import REPLAY_ARGUMENTS, player_arguments


def player(context):
    given = context.launch_configurations
    return [
        Node(
            package="ros_handpose",
            executable="handpose",
            namespace=given["namespace"] or None,
            arguments=player_arguments(given),
            output="screen",
            on_exit=Shutdown(reason="the bag has ended"),
        )
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in REPLAY_ARGUMENTS.items()
    ]
    nodes = PythonLaunchDescriptionSource(str(Path(__file__).with_name("handpose.launch.py")))
    return LaunchDescription(
        [*declared, IncludeLaunchDescription(nodes), OpaqueFunction(function=player)]
    )
