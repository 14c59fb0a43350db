#!/usr/bin/env python3
"""Measures `tianyuan score --dead auto` beside GNU Go's `final_status_list`: how often each finds
exactly the dead stones, and the CPU time that it takes.

Each folder holds SGF files and an `expected.tsv` with the columns `file` and `dead`. Points
that are `*` in an `owner` column, whose rows are separated by `/`, are not judged.
"""

import argparse
import csv
import json
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path

TIANYUAN = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan"


def ours(file: Path) -> set[str]:
    command: list[str | Path] = [TIANYUAN, "score", "--json", "--dead", "auto", file]
    return set(json.loads(subprocess.check_output(command))["dead"])


def gnugo(file: Path) -> set[str]:
    commands = f"loadsgf {file}\nfinal_status_list dead\n"
    replies = subprocess.check_output(["gnugo", "--mode", "gtp"], input=commands, text=True)
    return set(replies.split("=")[2].split())


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def is_exact(found: set[str], row: dict[str, str]) -> bool:
    unjudged = {
        f"{column}{number}"
        for number, marks in enumerate(reversed(row.get("owner", "").split("/")), 1)
        for column, mark in zip("ABCDEFGHJKLMNOPQRSTUVWXYZ", marks, strict=False)
        if mark == "*"
    }
    return found ^ set(row["dead"].split()) <= unjudged


def measure(name: str, find: Callable[[Path], set[str]], folder: Path) -> float:
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    start = child_seconds()
    exact = sum(is_exact(find(folder / row["file"]), row) for row in rows)
    seconds = (child_seconds() - start) / len(rows)
    print(f"{folder.name}: {name}: {exact} of {len(rows)} exact, {1000 * seconds:.1f} ms each")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        own = measure("Tianyuan", ours, folder)
        print(f"{folder.name}: {measure('GNU Go', gnugo, folder) / own:.0f}× GNU Go's speed")


if __name__ == "__main__":
    main()
