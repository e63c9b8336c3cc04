"""Generate tf2_msgs/TFMessage into this virtual environment, beside the ROS wheels.

The wheels have no tf2_msgs, so ROS's own generators make it from its one-line definition.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

PREFIX = Path(sys.prefix)
SOURCES = {
    "msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms\n",
    "package.xml": """<?xml version="1.0"?>
<package format="3">
  <name>tf2_msgs</name>
  <version>0.0.0</version>
  <description>TFMessage alone</description>
  <maintainer email="maintainers@ros-handpose.invalid">The ros_handpose authors</maintainer>
  <license>Apache-2.0</license>
  <depend>geometry_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(tf2_msgs)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
rosidl_generate_interfaces(tf2_msgs msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
""",
}


def point_wheels_at_this_python() -> None:
    """Their CMake files name the Python and NumPy headers of the machine that built them."""
    folders = {
        r"/opt/python/[^;\"]*/numpy/_?core/include": np.get_include(),
        r"/opt/python/[^;\"]*/include/python[\d.]+": sysconfig.get_path("include"),
    }
    for path in PREFIX.glob("share/*/cmake/*Export.cmake"):
        text = original = path.read_text()
        for pattern, folder in folders.items():
            text = re.sub(pattern, folder, text)
        if text != original:
            path.write_text(text)


def build(source: Path, scratch: Path) -> None:
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    options = [
        f"-DCMAKE_INSTALL_PREFIX={PREFIX}",
        f"-DPython3_EXECUTABLE={sys.executable}",
        "-DBUILD_TESTING=OFF",
    ]
    for step in (
        ["-S", source, "-B", scratch, *options],
        ["--build", scratch, "--parallel", "2"],
        ["--install", scratch],
    ):
        done = subprocess.run(["cmake", *step], env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{done.stdout[-2000:]}{done.stderr[-4000:]}\ncould not build tf2_msgs")


def main() -> None:
    if sys.prefix == sys.base_prefix:
        sys.exit("run this with the Python of the virtual environment that has the ROS wheels")
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        sys.exit("building tf2_msgs needs Python's headers: apt install python3-dev")
    point_wheels_at_this_python()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for name, text in SOURCES.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text)
        build(source, Path(scratch, "build"))


if __name__ == "__main__":
    main()
