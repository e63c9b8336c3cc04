"""Publish a bag's tracker and scene topics to the live nodes.

It reads every bag that `handpose run` does, and starts once a node listens.
"""

import argparse
import sys
from pathlib import Path

from ros_handpose.cli import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG")
    parser.add_argument("--rate", type=arguments.positive, default=1.0, help="1 is as recorded")
    parser.add_argument("--loop", action="store_true")
    parser.add_argument("--keep-stamps", action="store_true", help="don't move them to the present")
    parser.add_argument(
        "--wait-for", action="append", default=[], metavar="NODE", help="such as handpose_contact"
    )
    arguments.add_settings_arguments(parser)
    arguments.add_remap_argument(parser)
    arguments.add_ros_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ros_handpose.bags.reader import open_bag
    from ros_handpose.bags.schedule import Schedule
    from ros_handpose.nodes.player import play
    from ros_handpose.nodes.process import ros_port

    prefix = arguments.settings_from(args).frame_prefix
    with open_bag(args.bag) as bag:
        schedule = Schedule(bag, arguments.remaps_from(args), prefix)
        with ros_port("handpose_player", args.ros_args) as port:
            sent = play(port, schedule, args.rate, args.loop, not args.keep_stamps, args.wait_for)
    for note in dict.fromkeys(bag.notes):
        print(f"handpose: {note}", file=sys.stderr)
    print(f"played {sent} messages")
