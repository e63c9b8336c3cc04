"""Quality of service, and subscriptions that follow their publishers' own."""

import importlib
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ros_handpose.errors import SettingError
from ros_handpose.messages.topics import Topic

Offer = tuple[bool, bool]  # reliable, latched
RELIABLE: Offer = (True, False)
RECHECK = 0.2  # seconds between looks at a topic's publishers


def profile(reliable: bool, latched: bool, depth: int) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def offer(endpoint: Any) -> Offer:
    qos = endpoint.qos_profile
    reliable = qos.reliability == ReliabilityPolicy.RELIABLE
    return reliable, reliable and qos.durability == DurabilityPolicy.TRANSIENT_LOCAL


def ros_type(kind: str) -> Any:
    """rclpy's class for a name such as `std_srvs/srv/Trigger`."""
    package, _, name = kind.rpartition("/")
    try:
        return getattr(importlib.import_module(package.replace("/", ".")), name)
    except (ImportError, AttributeError) as error:
        raise SettingError(f"this ROS installation has no {kind}") from error


class MatchedSubscription:
    """One subscription for each kind of publisher, with each message delivered once.

    No single QoS serves: best effort loses large messages, reliable refuses a best-effort
    publisher, and only a latched subscription gets what was published before it began.
    """

    def __init__(
        self, ros: Any, topic: Topic, deliver: Callable[[bytes], None], depth: int
    ) -> None:
        self._ros, self._topic, self._deliver, self._depth = ros, topic, deliver, depth
        self._name = ros.resolve_topic_name(topic.name)
        self._subscriptions: dict[Offer, Any] = {}
        self._delivered: dict[Offer, deque[int]] = {}  # by another one, and still to come here
        self._busy = False
        self.recheck()

    def recheck(self) -> None:
        offers = {offer(info) for info in self._ros.get_publishers_info_by_topic(self._name)}
        if not self._topic.latched:
            offers = {(reliable, False) for reliable, _ in offers}
        if not offers or any(reliable for reliable, _ in offers):
            offers.add(RELIABLE)  # ready for a publisher that sends once, as soon as it starts
        changed = offers != self._subscriptions.keys()
        for gone in self._subscriptions.keys() - offers:
            self._ros.destroy_subscription(self._subscriptions.pop(gone))
        for new in offers - self._subscriptions.keys():
            self._subscriptions[new] = self._subscribe(new)
        if changed or not self._busy:
            self._delivered = {kind: deque(maxlen=self._depth) for kind in offers}
        self._busy = False

    def _subscribe(self, kind: Offer) -> Any:
        return self._ros.create_subscription(
            ros_type(self._topic.kind),
            self._topic.name,
            lambda data: self._receive(kind, data),
            profile(*kind, self._depth),
            raw=True,
        )

    def _receive(self, kind: Offer, data: bytes) -> None:
        self._busy = True
        if len(self._delivered) > 1:
            if (digest := hash(data)) in self._delivered[kind]:
                self._delivered[kind].remove(digest)
                return
            for other in self._delivered.keys() - {kind}:
                self._delivered[other].append(digest)
        self._deliver(data)
