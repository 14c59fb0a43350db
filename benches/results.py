#!/usr/bin/env python3
"""Counts records with `tianyuan score` and with GNU Go's `--score aftermath`: how often each gives
the official result, and the CPU time that it takes.

The folder holds SGF files and an `expected.tsv` with the columns `file` and `result`.
"""

import argparse
import csv
import json
import re
import subprocess
from pathlib import Path

from dead_stones import TIANYUAN, child_seconds


def ours(file: Path) -> tuple[str, bool]:
    count = json.loads(subprocess.check_output([str(TIANYUAN), "score", "--json", str(file)]))
    return count["result"], count["settled"]


def gnugo(file: Path) -> str:
    command = ["gnugo", "--level", "5", "--japanese-rules", "--score", "aftermath", "-l", str(file)]
    printed = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    found = re.search(r"(B|W)\w+ wins by ([\d.]+)", printed)
    return f"{found[1]}+{float(found[2]):g}" if found else "0"


def report(name: str, pairs: list[tuple[str, str]], seconds: float) -> None:
    exact = sum(found == official for found, official in pairs)
    winners = sum(found[0] == official[0] for found, official in pairs)
    each = 1000 * seconds / len(pairs)
    print(f"{name}: {exact} of {len(pairs)} exact, {winners} winners, {each:.0f} ms each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with (folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))

    own, peer, settled, own_seconds, peer_seconds = [], [], [], 0.0, 0.0
    # File by file in turn, so that a machine whose speed moves slows both alike.
    for row in rows:
        start = child_seconds()
        result, is_settled = ours(folder / row["file"])
        middle = child_seconds()
        peer.append((gnugo(folder / row["file"]), row["result"]))
        own_seconds += middle - start
        peer_seconds += child_seconds() - middle
        own.append((result, row["result"]))
        settled += [result == row["result"]] if is_settled else []
    report("Tianyuan", own, own_seconds)
    print(f"Tianyuan: {len(settled)} settled, of which {sum(settled)} exact")
    report("GNU Go", peer, peer_seconds)
    print(f"{peer_seconds / own_seconds:.1f}× GNU Go's speed")


if __name__ == "__main__":
    main()
