"""The `contact.*` settings."""

from dataclasses import dataclass

from ros_handpose.options import setting


@dataclass(frozen=True)
class ContactSettings:
    enabled: bool = setting(True, "False publishes the intent pose as the final one.")
