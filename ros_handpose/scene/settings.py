"""The `scene.*` settings."""

from dataclasses import dataclass

from ros_handpose.options import setting


@dataclass(frozen=True)
class SceneSettings:
    reach: float = setting(
        1.2,
        "Cloud points further than this from every hand are ignored, in metres.",
        limits=(0.2, 10.0),
    )
