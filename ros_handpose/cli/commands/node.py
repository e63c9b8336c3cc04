"""Run one ROS 2 node.

Settings come from --config and --set, then from ROS parameters after --ros-args.
"""

import argparse
from pathlib import Path

from ros_handpose.cli import arguments
from ros_handpose.errors import SettingError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"one of {', '.join(_node_names())}")
    arguments.add_settings_arguments(parser)
    parser.add_argument("--ready-fd", type=int, default=-1, help=argparse.SUPPRESS)
    arguments.add_ros_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.name not in (names := _node_names()):
        raise SettingError(f"unknown node {args.name!r}: choose from {', '.join(names)}")
    from ros_handpose.nodes.process import run_node

    run_node(args.name, arguments.setting_values(args), args.ros_args, args.ready_fd)


def _node_names() -> list[str]:
    """The modules that have `attach`, found without importing ROS."""
    paths = sorted((Path(__file__).parents[2] / "nodes").glob("*.py"))
    return [path.stem for path in paths if b"\ndef attach(" in path.read_bytes()]
