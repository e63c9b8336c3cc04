from setuptools import find_packages, setup

setup(
    name="ros_handpose",
    version="0.1.0",
    packages=find_packages(include=["ros_handpose", "ros_handpose.*"]),
    entry_points={"console_scripts": ["handpose = ros_handpose.cli.main:main"]},
)
