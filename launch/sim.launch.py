"""Drives a robot hand in MuJoCo. It also takes every argument of handpose.launch.py."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from ros_handpose.nodes.launching import plan

ARGUMENTS = {
    "robot": ("simple", "The URDF of the hand on the right; `simple` is the project's own."),
    "table": ("[0.5, 0, 0.8]", "The middle of the table's top, in the world."),
    "scene": ("cloud", "What the nodes get to know of the table: `cloud` or `objects`."),
}


def simulator(context):
    given = context.launch_configurations
    chosen, as_objects = plan(given), given["scene"] == "objects"
    parameters = {"sim.table": ParameterValue(given["table"], value_type=str)}
    return [
        Node(
            package="ros_handpose",
            executable="sim_node",
            namespace=chosen.namespace,
            arguments=chosen.arguments,
            parameters=[parameters | ({"sim.cloud_rate": 0.0} if as_objects else {})],
            remappings=chosen.remappings + [("sim/objects", "scene/objects")] * as_objects,
            output="screen",
        )
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=meaning,
            choices=["cloud", "objects"] if name == "scene" else None,
        )
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    nodes = PythonLaunchDescriptionSource(str(Path(__file__).with_name("handpose.launch.py")))
    return LaunchDescription(
        [*declared, IncludeLaunchDescription(nodes), OpaqueFunction(function=simulator)]
    )
