#!/usr/bin/env python3
"""Asks an engine for its lead some moves before the end of finished games, and holds that against
their official results.

The folder holds SGF files and an `expected.tsv` with the columns `file` and `result`.
"""

import argparse
import csv
import statistics
from pathlib import Path

from tianyuan.client import Client

WITHIN = 5


def black_lead(client: Client, record: bytes, before: int, visits: int | None) -> float:
    moves = client.check_game(record).moves
    game = {"sgf_bytes": record, "first_moves": moves - before}
    analysis = client.analyze(game, visits=visits).analysis
    return float(analysis.lead if analysis.to_move == 1 else -analysis.lead)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--server", default="127.0.0.1:50051", help="a service with an engine")
    parser.add_argument("--before", type=int, default=20, help="the moves before the end")
    parser.add_argument("--visits", type=int, help="the default is the engine's")
    flags = parser.parse_args()
    with (flags.folder / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))

    results = [float(row["result"].replace("B+", "").replace("W+", "-")) for row in rows]
    records = [(flags.folder / row["file"]).read_bytes() for row in rows]
    with Client(flags.server) as client:
        leads = [black_lead(client, record, flags.before, flags.visits) for record in records]
    # Professional games are close, so a guess that knows nothing is often near.
    for name, guesses in (("the engine", leads), ("a lead of 0", [0.0] * len(rows))):
        errors = [abs(guess - result) for guess, result in zip(guesses, results, strict=True)]
        near, median = sum(error <= WITHIN for error in errors), statistics.median(errors)
        print(f"{name}: {near} of {len(rows)} within {WITHIN} points; median error {median:.1f}")
    slope = statistics.linear_regression(results, leads).slope
    print(f"each point of the result moves the engine's lead by {slope:.2f}")


if __name__ == "__main__":
    main()
