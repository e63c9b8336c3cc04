"""The stages' settings together with the viewer's, so that one file serves every command."""

from dataclasses import dataclass, field

from ros_handpose.settings import Settings
from ros_handpose.viewer.settings import ViewerSettings


@dataclass(frozen=True)
class NodeSettings(Settings):
    viewer: ViewerSettings = field(default_factory=ViewerSettings)
