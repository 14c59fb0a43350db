"""Runs the service and a training run side by side, and stops both when either ends."""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--run", "--listen", "--service-metrics", "--train-metrics"):
        parser.add_argument(flag, required=True)
    parser.add_argument("train", nargs="*", help="more flags for the trainer")
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    serve = ["serve", "--listen", given.listen, "--metrics", given.service_metrics]
    train = ["train", "--run", given.run, "--metrics", given.train_metrics, *given.train]
    print(
        f"""
Tianyuan is starting. Ctrl-C stops it, and the next `make run` goes on from there.
  gRPC              {given.listen}
  service metrics   http://{given.service_metrics}/metrics
  training metrics  http://{given.train_metrics}/metrics
  the run           {given.run}
  its report        {Path(given.run).resolve().joinpath("report.html").as_uri()}
  play its net      {BINARIES / "tianyuan-selfplay"} gtp --model {given.run}
""",
        flush=True,
    )
    children = [
        subprocess.Popen([BINARIES / "tianyuan", *serve]),
        subprocess.Popen([BINARIES / "tianyuan-selfplay", *train]),
    ]

    def stop(*_: object) -> None:
        for child in children:
            child.terminate()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    while all(child.poll() is None for child in children):
        time.sleep(0.1)
    stop()
    # A child that is stopped while it is still loading has no handler yet, and has lost nothing.
    clean = (0, -signal.SIGINT, -signal.SIGTERM)
    statuses = [child.wait() for child in children]
    return 0 if all(status in clean for status in statuses) else 1


if __name__ == "__main__":
    sys.exit(main())
