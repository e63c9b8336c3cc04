"""Starts the nodes, and again any that dies. `--show-args` lists the arguments."""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, TimerAction
from launch_ros.actions import Node

from launch import LaunchDescription
from ros_handpose.nodes.launching import ARGUMENTS, plan, restarts


def restart(event, context):
    """`respawn=True` can't tell a node that was killed from one that refuses its configuration."""
    first_start = isinstance(event.action, Node)
    if context.is_shutdown or not restarts(event.process_name, event.returncode, first_start):
        return None
    # The finished command keeps the namespace and remaps of a group that has ended by now.
    again = ExecuteProcess(
        cmd=event.cmd,
        name=event.process_name.rpartition("-")[0],
        cwd=event.cwd,
        env=event.env,
        output="screen",
        on_exit=restart,
    )
    return TimerAction(period=0.5, actions=[again])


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
            on_exit=restart,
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
