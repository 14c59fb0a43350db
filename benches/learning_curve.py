#!/usr/bin/env python3
"""Plays some of a 9x9 run's models against GNU Go, and draws their wins by the time trained."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from tianyuan.runs import Run

SELFPLAY = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan-selfplay"
GNUGO = "gnugo --mode gtp --level 10 --chinese-rules --positional-superko --capture-all-dead"


@dataclass(frozen=True)
class Point:
    minutes: float
    wins: float
    interval: list[float]


def spread_out(run: Run, count: int) -> dict[Path, float]:
    """Models and their minutes of training, each about twice as old as the one before."""
    measured, models = run.history().measurements, run.models()
    steps, minutes = [it.steps for it in measured], [it.seconds / 60 for it in measured]
    ages = np.interp([int(model.stem) for model in models], [0, *steps], [0, *minutes])
    chosen = {int(np.abs(ages - ages[-1] / 2**halved).argmin()) for halved in range(count)}
    return {models[index]: float(ages[index]) for index in sorted(chosen)}


def play(model: Path, minutes: float, games: int) -> Point:
    match = [str(SELFPLAY), "match", str(model), f"gtp:{GNUGO}", f"--judge={GNUGO}", "--json"]
    played = subprocess.run([*match, f"--games={games}"], stdout=subprocess.PIPE, check=True)
    rating = json.loads(played.stdout)
    print(f"{minutes:.1f} minutes: {rating['wins']} of {games}", flush=True)
    interval = [1 / (1 + 10 ** (-elo / 400)) for elo in rating["elo_interval"]]
    return Point(minutes, rating["win_rate"], interval)


def draw(points: list[Point], games: int, picture: Path) -> None:
    figure = Figure(figsize=(6, 3.2), dpi=120, layout="constrained")
    axes, minutes = figure.subplots(), [point.minutes for point in points]
    low, high = np.transpose([point.interval for point in points])
    axes.fill_between(minutes, low, high, alpha=0.15, linewidth=0, label="95% interval")
    axes.plot(minutes, [point.wins for point in points], marker="o", label=f"{games} games each")
    axes.axhline(0.5, color="grey", linestyle=":")
    axes.set(xlabel="minutes of self-play from random weights", xlim=(0, None), ylim=(0, 1.02))
    axes.set_title("Wins against GNU Go on 9×9")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Run)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--models", type=int, default=6, help="how many to rate, at most")
    parser.add_argument("--games", type=int, default=20, help="for each of them")
    given = parser.parse_args()
    models = spread_out(given.run, given.models)
    points = [play(model, minutes, given.games) for model, minutes in models.items()]
    draw(points, given.games, given.picture)


if __name__ == "__main__":
    main()
