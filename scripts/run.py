"""Runs the service, a training run and an engine side by side, and stops all when one ends."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--run", "--db", "--listen", "--engine", "--service-metrics", "--train-metrics"):
        parser.add_argument(flag, required=True)
    parser.add_argument("train", nargs="*", help="more flags for the trainer")
    return parser.parse_args()


def with_port(address: str) -> str:
    """The service must be told the engine's port before the engine has taken one."""
    host, _, port = address.rpartition(":")
    if port != "0":
        return address
    with socket.create_server((host, 0)) as probe:
        return f"{host}:{probe.getsockname()[1]}"


def main() -> int:
    given = parse_arguments()
    serve = ["serve", "--listen", given.listen, "--metrics", given.service_metrics]
    engine = with_port(given.engine)
    serve += ["--db", given.db, "--engine", engine]
    play = ["serve", "--model", given.run, "--listen", engine, "--metrics", "127.0.0.1:0"]
    train = ["train", "--run", given.run, "--metrics", given.train_metrics, *given.train]
    print(
        f"""
Tianyuan is starting. Ctrl-C stops it, and the next `make run` goes on from there.
  play a game       http://{given.listen}/
  gRPC and JSON     {given.listen}
  service metrics   http://{given.service_metrics}/metrics
  training metrics  http://{given.train_metrics}/metrics
  the run           {given.run}
  its report        {Path(given.run).resolve().joinpath("report.html").as_uri()}
  its net over GTP  {BINARIES / "tianyuan-selfplay"} gtp --model {given.run}
""",
        flush=True,
    )
    children = [
        subprocess.Popen([BINARIES / "tianyuan", *serve]),
        subprocess.Popen([BINARIES / "tianyuan-selfplay", *train]),
        subprocess.Popen([BINARIES / "tianyuan-selfplay", *play]),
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
