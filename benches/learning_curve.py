#!/usr/bin/env python3
"""Plays some of a run's models against a ladder of opponents, and draws their wins by the time
trained."""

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


def play(model: Path, minutes: float, opponent: str, games: int) -> Point:
    name, _, player = opponent.partition("=")
    match = [str(SELFPLAY), "match", str(model), player, "--json", f"--games={games}"]
    played = subprocess.run(match, stdout=subprocess.PIPE, check=True)
    rating = json.loads(played.stdout)
    print(f"{minutes:.1f} minutes: {rating['wins']} of {games} against {name}", flush=True)
    interval = [1 / (1 + 10 ** (-elo / 400)) for elo in rating["elo_interval"]]
    return Point(minutes, rating["win_rate"], interval)


def draw(ladder: dict[str, list[Point]], games: int, picture: Path) -> None:
    figure = Figure(figsize=(6, 3.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    for opponent, points in ladder.items():
        minutes = [point.minutes for point in points]
        low, high = np.transpose([point.interval for point in points])
        axes.fill_between(minutes, low, high, alpha=0.15, linewidth=0)
        axes.plot(minutes, [it.wins for it in points], marker="o", label=opponent.partition("=")[0])
    axes.axhline(0.5, color="grey", linestyle=":")
    axes.set(xlabel="minutes of self-play from random weights", xlim=(0, None), ylim=(0, 1.02))
    axes.set_title(f"Wins in {games} games, with their 95% interval")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Run)
    parser.add_argument("picture", type=Path)
    parser.add_argument("opponents", nargs="+", metavar="NAME=PLAYER", help="as `match` takes them")
    parser.add_argument("--models", type=int, default=4, help="how many to rate, at most")
    parser.add_argument("--games", type=int, default=20, help="for each of them")
    given = parser.parse_args()
    models = spread_out(given.run, given.models)
    ladder = {
        opponent: [play(model, minutes, opponent, given.games) for model, minutes in models.items()]
        for opponent in given.opponents
    }
    draw(ladder, given.games, given.picture)


if __name__ == "__main__":
    main()
