"""The arm node's calibration service, from the caller's side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rclpy.executors import SingleThreadedExecutor

from ros_handpose.errors import HandposeError
from ros_handpose.nodes import qos
from ros_handpose.nodes.process import ros_node

SERVICE = "std_srvs/srv/Trigger", "handpose/calibrate"


@contextmanager
def calibration_client(
    ros_arguments: Sequence[str], patience: float
) -> Iterator[Callable[[], tuple[bool, str]]]:
    """Once the service is found: a function that calls it, and returns its success and message."""
    kind, name = qos.ros_type(SERVICE[0]), SERVICE[1]
    with ros_node("handpose_calibrate", ros_arguments) as ros:
        client, executor = (
            ros.create_client(kind, name),
            SingleThreadedExecutor(context=ros.context),
        )
        if not client.wait_for_service(patience):
            raise HandposeError(f"no arm node offers {name}: start one, or give a bag")
        executor.add_node(ros)

        def call() -> tuple[bool, str]:
            future = client.call_async(kind.Request())
            executor.spin_until_future_complete(future, patience)
            if not future.done():
                raise HandposeError(f"{name} did not answer in {patience:g} s")
            return future.result().success, future.result().message

        try:
            yield call
        finally:
            executor.shutdown()
