"""/diagnostics: one status for each stage."""

from collections.abc import Mapping

from ros_handpose.messages import types
from ros_handpose.messages.types import Message
from ros_handpose.tracking.samples import Status

OK, WARN = 0, 1
WORRYING_STATES = ("frozen", "jumped", "lost", "holding", "stopped")


def diagnostics_bytes(stamp: int, stages: Mapping[str, Status], namespace: str = "") -> bytes:
    """A stage warns when it has a row named `warning`, or one in a worrying state."""
    statuses = [_status(f"{namespace}/handpose/{name}", rows) for name, rows in stages.items()]
    header = types.header(stamp, "")
    return types.serialize(
        types.message("diagnostic_msgs/DiagnosticArray", header=header, status=statuses)
    )


def _status(name: str, rows: Status) -> Message:
    worries = [f"{key} {value}" for key, value in rows.items() if value in WORRYING_STATES]
    worries += [str(rows["warning"])] if rows.get("warning") else []
    values = [
        types.message("diagnostic_msgs/KeyValue", key=key, value=_text(value))
        for key, value in rows.items()
    ]
    return types.message(
        "diagnostic_msgs/DiagnosticStatus",
        level=WARN if worries else OK,
        name=name,
        message="; ".join(worries) or "ok",
        hardware_id="handpose",
        values=values,
    )


def _text(value: str | float) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
