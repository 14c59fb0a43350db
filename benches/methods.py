#!/usr/bin/env python3
"""Finds what a method is worth: it trains the default recipe and each changed one from several seeds,
for the same time on one core each, and has every changed run play every default run.
"""

import argparse
import json
import math
import shlex
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

SELFPLAY = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan-selfplay"


def selfplay(*arguments: object) -> str:
    command = [str(SELFPLAY), *map(str, arguments), "--threads=1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def elo(share: float, games: int) -> float:
    share = min(max(share, 0.5 / games), 1 - 0.5 / games)
    return 400 * math.log10(share / (1 - share))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs. Those that it has are used again")
    parser.add_argument("changes", nargs="+", help="each a setting as for --set, or a preset")
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=3, help="at least 2")
    parser.add_argument("--games", type=int, default=40, help="for each pair of runs")
    parser.add_argument("--jobs", type=int, default=1, help="the runs at once")
    given = parser.parse_args()
    seeds = range(1, given.seeds + 1)

    def train(change: str, seed: int) -> Path:
        run: Path = given.folder / f"{change or 'default'}-{seed}"
        flags = ["--set" if "=" in change else "--config", change] if change else []
        if not run.exists():
            fixed = shlex.split("--metrics 127.0.0.1:0 --set learner.rating_share=0")
            selfplay("train", "--run", run, "--minutes", given.minutes, "--seed", seed, *fixed, *flags)
        return run

    def score(runs: tuple[Path, Path]) -> float:
        flags = ["--visits=16", "--opening-moves=4", f"--games={given.games}", "--json"]
        return float(json.loads(selfplay("match", *runs, *flags))["win_rate"])

    with ThreadPoolExecutor(given.jobs) as pool:
        runs = {it: [pool.submit(train, it, seed) for seed in seeds] for it in ["", *given.changes]}
        done = {change: [run.result() for run in arm] for change, arm in runs.items()}
        for change in given.changes:
            scores = list(pool.map(score, product(done[change], done[""])))
            changed = [scores[at : at + len(seeds)] for at in range(0, len(scores), len(seeds))]
            # The runs of both arms differ by their seeds, so the error counts both spreads.
            arms = [
                [elo(statistics.mean(own), len(seeds) * given.games) for own in arm]
                for arm in (changed, list(zip(*changed, strict=True)))
            ]
            error = math.sqrt(sum(statistics.variance(arm) / len(seeds) for arm in arms))
            print(f"{change}: {statistics.mean(arms[0]):+.0f} ± {error:.0f} Elo", flush=True)


if __name__ == "__main__":
    main()
