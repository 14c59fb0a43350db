"""The command's flags and variables."""

import argparse
import contextlib
import math
import os
import shlex
from pathlib import Path
from typing import Any

_EXAMPLE = (
    "Example:\n  tianyuan-cluster --run runs/first --workers 4 --minutes 10 -- --config 13x13"
)


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options, and as `learner_flags` whatever follows a `--`."""
    parser = make_parser()
    end = arguments.index("--") if "--" in arguments else len(arguments)
    settings = parser.parse_args(arguments[:end])
    settings.learner_flags = arguments[end + 1 :]
    for flag in ("--run", "--minutes"):
        if has_flag(settings.learner_flags + settings.worker_flags, flag):
            parser.error(f"give {flag} to {parser.prog} itself, before the --")
    return settings


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tianyuan-cluster",
        usage="%(prog)s --run DIR_OR_URL --workers N [OPTION…] [-- LEARNER_FLAG…]",
        description="Runs a learner and its workers on Ray, which places and restarts them.\n"
        "Each option can also be set by a variable, such as TIANYUAN_WORKERS.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )

    def option(flag: str, metavar: str, kind: Any, text: str, default: Any = None) -> None:
        default = os.environ.get(variable(flag)) or default
        required = default is None and flag in ("--run", "--workers")
        parser.add_argument(
            flag, metavar=metavar, type=kind, help=text, default=default, required=required
        )

    address = os.environ.get("RAY_ADDRESS") or "local"
    option("--run", "DIR_OR_URL", _location, "s3://BUCKET/PREFIX, or a folder that all nodes share")
    option("--workers", "N", _count, "how many workers to run")
    option("--address", "HOST:PORT", str, "a Ray cluster [RAY_ADDRESS, or a local one]", address)
    option("--minutes", "M", _minutes, "stop after so long, restarts included")
    option("--threads", "N", _count, "threads, and so CPUs, for each worker [1]", 1)
    option("--worker-gpus", "G", _gpus, "GPUs for each worker; 0.25 puts four on one [0]", 0)
    option("--worker-flags", "TEXT", shlex.split, "more flags for each worker, after an =", [])
    option("--learner-threads", "N", _count, "the learner's threads and CPUs [1, on a shared CPU]")
    option("--learner-gpus", "G", _gpus, "GPUs for the learner [0]", 0)
    option("--binary", "PATH", _program, "where the nodes have %(default)s", "tianyuan-selfplay")
    parser.add_argument(
        "--autoscale",
        action="store_true",
        default=os.environ.get("TIANYUAN_AUTOSCALE", "").lower() in ("1", "true", "yes", "on"),
        help="wait for nodes to join a cluster that is too small",
    )
    return parser


def variable(flag: str) -> str:
    return "TIANYUAN_" + flag.removeprefix("--").replace("-", "_").upper()


def has_flag(flags: list[str], flag: str) -> bool:
    return any(given.partition("=")[0] == flag for given in flags)


def _location(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text if "://" in text else str(Path(text).expanduser().absolute())


def _program(text: str) -> str:
    """A bare name is left for each node to find on its PATH."""
    return str(Path(text).expanduser().absolute()) if os.sep in text else text


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)


def _minutes(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError("it must be a number more than 0")


def _gpus(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError("it must be from 0 to 1, since a process uses one GPU at most")
