"""Turn a bag with tracked fingers into clips for training."""

import argparse
from functools import partial

from ros_handpose.cli import arguments
from ros_handpose.cli.importing import add_folders, import_clips


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folders(parser, "a ROS 2 or ROS 1 bag")
    parser.add_argument("--subject", default="operator", help="whose hands they are")
    arguments.add_settings_arguments(parser)
    arguments.add_remap_argument(parser)


def run(args: argparse.Namespace) -> None:
    from ros_handpose.bags.to_clips import bag_clips

    settings, remaps = arguments.settings_from(args), arguments.remaps_from(args)
    import_clips(args.output, partial(bag_clips, args.source, args.subject, settings, remaps))
