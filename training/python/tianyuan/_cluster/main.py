"""The command: reads its options, joins Ray, trains, and gives an exit status."""

import argparse
import importlib.util
import os
import shutil
import signal
import sys
from pathlib import Path

from tianyuan._cluster import LaunchError, options
from tianyuan._cluster.connection import connected


def main() -> int:
    """Returns the exit status: 0, or 2 after an error."""
    settings = options.parse(sys.argv[1:])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _launch(settings)
    except KeyboardInterrupt:
        pass  # Nothing had started yet.
    except LaunchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


def _launch(settings: argparse.Namespace) -> None:
    if not importlib.util.find_spec("ray"):
        raise LaunchError("Ray is not installed: pip install 'tianyuan[ray]'")
    variables = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    if settings.address == "local":
        if not shutil.which(settings.binary):
            raise LaunchError(f"cannot find {settings.binary}: name it with --binary")
        variables["HOME"] = str(Path.home())
    with connected(settings.address):
        from tianyuan._cluster.jobs import train  # noqa: PLC0415 (It imports Ray.)

        train(settings, variables)
