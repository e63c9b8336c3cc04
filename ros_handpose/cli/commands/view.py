"""Play a bag in the browser, or export it as a picture, a GIF or a video.

BAG holds results, from `handpose run` or `handpose record`, or else tracker poses, which are run
first. Exporting needs Chromium and the `export` extra.
"""

import argparse
import math
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from ros_handpose.cli import arguments, serving
from ros_handpose.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG")
    add = parser.add_argument
    add("--camera", type=_numbers(3), metavar="YAW,PITCH,DISTANCE", help="in degrees and metres")
    add("--focus", type=_numbers(3), metavar="X,Y,Z", help="the point to look at")
    add(
        "--hide",
        default="sensors",
        metavar="LAYER,...",
        help="layers to leave out (default: sensors)",
    )
    add("--welded", action="store_true", help="beside a holding hand, show one that welds")
    add = parser.add_argument_group("exporting").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="a .png, .gif, .mp4 or .webm file")
    add("--start", type=float, default=0.0, metavar="S", help="seconds in; the moment of a .png")
    add("--end", type=float, default=math.inf, metavar="S")
    add("--fps", type=int, default=25, help="from 1 to 60 (default: 25)")
    add("--size", type=_numbers(2), default=(960, 540), metavar="WIDTH,HEIGHT", help="in pixels")
    arguments.add_settings_arguments(parser)
    arguments.add_remap_argument(parser)
    serving.add_serving_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ros_handpose.viewer import export
    from ros_handpose.viewer.playback import Playback
    from ros_handpose.viewer.server import Recorded, Server

    settings, query = arguments.settings_from(args), _query(args)
    viewer = serving.checked_viewer(
        serving.serving_values(args, {"viewer.port": 0, "viewer.welded": args.welded})
    )
    if args.output:
        _check_export(args)
        export.check_tools(args.output)
    playback = Playback(args.bag, settings, arguments.remaps_from(args), viewer.welded)
    for note in playback.notes:
        print(f"handpose: {note}", file=sys.stderr)
    with closing(
        Server(viewer, recorded=Recorded(playback.duration, playback.picture_at))
    ) as server:
        if args.output:
            times, size = _times(args, playback.duration), (int(args.size[0]), int(args.size[1]))
            export.export(server.address_with(f"bare&{query}"), args.output, times, args.fps, size)
            print(f"wrote {args.output}")
            return
        server.announce(query, open_browser=sys.stdout.isatty())
        threading.Event().wait()


def _numbers(count: int) -> Callable[[str], tuple[float, ...]]:
    def numbers(text: str) -> tuple[float, ...]:
        values = tuple(map(float, text.split(",")))
        if len(values) != count or not math.isfinite(sum(values)):
            raise argparse.ArgumentTypeError(f"takes {count} numbers with commas between them")
        return values

    return numbers


def _query(args: argparse.Namespace) -> str:
    from ros_handpose.viewer.picture import LAYERS

    valid = (*LAYERS, "welded")
    if unknown := set(args.hide.split(",")) - {*valid, ""}:
        raise InputError(f"--hide takes some of {', '.join(valid)}, not {min(unknown)!r}")
    view = {name: getattr(args, name) for name in ("camera", "focus")}
    fields = {name: ",".join(map(str, numbers)) for name, numbers in view.items() if numbers}
    return urlencode(fields | {"hide": args.hide}, safe=",")


def _check_export(args: argparse.Namespace) -> None:
    if not 1 <= args.fps <= 60:
        raise InputError("--fps must be from 1 to 60")
    if not all(16 <= side <= 4096 for side in args.size):
        raise InputError("--size must be from 16 to 4096 pixels each way")
    if not 0 <= args.start <= args.end:
        raise InputError("--start must be from 0 to --end")


def _times(args: argparse.Namespace, duration: float) -> list[float]:
    if args.start > duration:
        raise InputError(f"--start is beyond the recording's {duration:.2f} s")
    span = 0 if args.output.suffix.lower() == ".png" else min(args.end, duration) - args.start
    return [args.start + frame / args.fps for frame in range(int(span * args.fps) + 1)]
