#!/usr/bin/env python3
"""The games that one and two one-thread workers store while the learner is paused, and their size.

usage: workers.py [SECONDS] [FLAGS OF THE LEARNER]      the default is 10, with the 9×9 model
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tianyuan import proto

SELFPLAY = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan-selfplay"
MODEL = Path(__file__).resolve().parent.parent / "training" / "models" / "9x9.safetensors"
ROUNDS = 3


def start(role: str, run: Path, seconds: float, *flags: str) -> subprocess.Popen[bytes]:
    command = [str(SELFPLAY), role, f"--run={run}", f"--minutes={seconds / 60}", "--threads=1"]
    return subprocess.Popen([*command, *flags], stderr=subprocess.DEVNULL)


def play(run: Path, workers: int, seconds: float) -> tuple[int, int, int]:
    """The games, their samples and their bytes."""
    shutil.rmtree(run / "inbox", ignore_errors=True)
    started = [start("worker", run, seconds) for _ in range(workers)]
    if any([worker.wait() for worker in started]):  # noqa: C419 - waits for all of them
        sys.exit("a worker failed")
    files = [file.read_bytes() for file in (run / "inbox").iterdir()]
    games = [game for file in files for game in proto.GameChunk.FromString(file).games]
    return len(games), sum(len(game.targets) for game in games), sum(map(len, files))


def main(seconds: float, flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        if start("learner", run, 0.1, *flags).wait():
            sys.exit("the learner failed")
        rounds = [(play(run, 1, seconds), play(run, 2, seconds)) for _ in range(ROUNDS)]
        games, samples, size = (sum(one[part] for one, _ in rounds) for part in range(3))
        print(f"one worker: {games / ROUNDS / seconds:.1f} games a second")
        print(f"two workers: {median(two[0] / one[0] for one, two in rounds):.2f}x that")
        print(f"a game: {samples / games:.0f} samples in {size / games:.0f} bytes")
        print(f"the net: {(run / 'current.safetensors').stat().st_size:,} bytes")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 10, sys.argv[2:] or ["--init", str(MODEL)])
