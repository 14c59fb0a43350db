"""Runs as one page."""

from collections.abc import Iterable
from pathlib import Path

from tianyuan import _arguments, _core
from tianyuan._arguments import Place


def report(runs: Iterable[Place] | Place, out: Place = "comparison.html") -> Path:
    """Draws runs on the same charts, by minutes, games and steps, and returns the page's file.

    The seeds of one recipe share a colour. Runs of a net of your own count as such if their
    settings are equal and their names differ only by a number at the end.
    """
    places = [
        _arguments.place(run)
        for run in (runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs])
    ]
    if not places:
        raise ValueError("there are no runs to draw")
    file = Path(out).expanduser()
    file.write_text(_core.report(places), encoding="utf-8")
    return file
