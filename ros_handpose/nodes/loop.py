"""The node's event loop.

rclpy's executor rebuilds its wait set for every message, which takes longer than a whole frame,
and serves topics in an order of its own. This loop waits as `rclpy.wait_for_message` does, reads
every side input before the poses that it belongs to, and leaves services to the executor.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation

LONGEST_WAIT = 0.1  # seconds; Python sees a signal only between waits


@dataclass
class _Timer:
    period: float
    callback: Callable[[], None]
    due: float


class Loop:
    def __init__(self, ros: Any) -> None:
        self.running = True
        self._ros = ros
        self._executor = SingleThreadedExecutor(context=ros.context)
        self._executor.add_node(ros)
        self._timers: list[_Timer] = []
        self._later: dict[Any, Callable[[], None]] = {}
        self._wait_set: Any = None
        self._counts: tuple[int, ...] = ()

    def every(self, period: float, callback: Callable[[], None]) -> None:
        self._timers.append(_Timer(period, callback, time.monotonic() + period))

    def later(self, key: Any, callback: Callable[[], None]) -> None:
        """Call once all that has arrived is read. A newer callback with this key replaces it."""
        self._later[key] = callback

    def run(self) -> None:
        while self.running:
            self.run_once()

    def run_once(self, longest: float = LONGEST_WAIT) -> None:
        now = time.monotonic()
        timeout = min([longest, *(timer.due - now for timer in self._timers)])
        ready, others_ready = self._wait(0.0 if self._later else max(timeout, 0.0))
        for subscription in ready:
            self._drain(subscription)
        if others_ready:
            self._executor.spin_once(timeout_sec=0)
        while self._later:
            self._later.pop(next(iter(self._later)))()
        now = time.monotonic()
        for timer in self._timers:
            if now >= timer.due:
                late = now - timer.due > timer.period
                timer.due = (now if late else timer.due) + timer.period
                timer.callback()

    def close(self) -> None:
        self._wait_set = None
        self._executor.shutdown()

    def _wait(self, timeout: float) -> tuple[list[Any], bool]:
        ros = self._ros
        groups = [[*ros.subscriptions], [*ros.timers], [*ros.clients], [*ros.services]]
        if (counts := tuple(map(len, groups))) != self._counts:
            self._counts = counts
            self._wait_set = rclpy_implementation.WaitSet(
                counts[0], 0, *counts[1:], 0, ros.context.handle
            )
        waiting = self._wait_set
        waiting.clear_entities()
        adders = (
            waiting.add_subscription,
            waiting.add_timer,
            waiting.add_client,
            waiting.add_service,
        )
        for add, group in zip(adders, groups, strict=True):
            for entity in group:
                add(entity.handle)
        waiting.wait(int(timeout * 1e9))
        pointers = waiting.get_ready_entities("subscription")
        others = any(map(waiting.get_ready_entities, ("timer", "client", "service")))
        return [entity for entity in groups[0] if entity.handle.pointer in pointers], others

    @staticmethod
    def _drain(subscription: Any) -> None:
        for _ in range(subscription.qos_profile.depth):
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                return
            subscription.callback(taken[0])
