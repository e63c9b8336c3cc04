"""The `robot.*` settings."""

from dataclasses import dataclass, field

from ros_handpose.options import setting


@dataclass(frozen=True)
class RobotHandSettings:
    urdf: str = setting("", "A URDF or xacro file. Empty: none, or live, `description_topic`.")
    preset: str = setting("", "A preset's name, or the path of a YAML file; empty infers it all.")
    smoothing: float = setting(
        0.025, "Seconds by which the fingers trail, to calm a tracker's noise.", limits=(0.0, 0.5)
    )
    acceleration: float = setting(
        200.0, "The joints' limit in rad/s², unless the preset has one.", limits=(0.1, 1e4)
    )
    ramp_speed: float = setting(
        1.0, "The joints' speed in rad/s, on the way to the operator's pose.", limits=(0.01, 20.0)
    )
    palm_speed: float = setting(3.0, "The palm's limit in m/s.", limits=(0.01, 20.0))


@dataclass(frozen=True)
class RobotSettings:
    left: RobotHandSettings = field(default_factory=RobotHandSettings)
    right: RobotHandSettings = field(default_factory=RobotHandSettings)
