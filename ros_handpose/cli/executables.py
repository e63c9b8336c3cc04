"""The entry point of `arm_node`, `scene_node` and the rest, for `ros2 run` and launch files."""

import sys
from pathlib import Path

from ros_handpose.cli.main import main


def node() -> int:
    """`NAME_node ...` is `handpose node NAME ...`."""
    return main(["node", Path(sys.argv[0]).name.removesuffix("_node"), *sys.argv[1:]])
