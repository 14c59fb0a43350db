#!/usr/bin/env python3
"""Times `Review` against a call of `Analyze` for each move, at the same visits. With `--reference`,
it instead says how far a review agrees with that of a stronger engine.

Start each server yourself, on one core for a time.
"""

import argparse
import statistics
import time
from pathlib import Path

from tianyuan.client import Client

VISITS = 100
MISTAKE = 5
WORST = 10


def compare_times(own: Client, peer: Client, record: bytes) -> None:
    start = time.perf_counter()
    answers = list(own.review(record, visits=VISITS))
    middle, moves = time.perf_counter(), answers[0].move_count
    # The peer may be a release that takes other rules for a file which names none.
    terms = {"rules": answers[0].terms.rules.name, "komi": answers[0].terms.komi}
    for number in range(moves + 1):
        peer.analyze({"sgf_bytes": record, "first_moves": number} | terms, visits=VISITS)
    review, each = middle - start, time.perf_counter() - middle
    print(f"{moves} moves: Review {review:.1f} s, Analyze {each:.1f} s, {review / each:.2f} of it")


def losses(client: Client, record: bytes) -> list[float]:
    return [answer.move.points_lost for answer in list(client.review(record))[2:]]


def compare_losses(own: Client, reference: Client, records: list[bytes]) -> None:
    pairs: list[tuple[float, float]] = []
    listed: list[float] = []
    for record in records:
        game = list(zip(losses(own, record), losses(reference, record), strict=True))
        pairs += game
        listed += [theirs for _, theirs in sorted(game, reverse=True)[:WORST]]
    ours, theirs = zip(*pairs, strict=True)
    print(f"{len(pairs)} moves; the losses correlate by {statistics.correlation(ours, theirs):.2f}")
    for name, found in (("all moves", theirs), (f"each game's {WORST} worst", listed)):
        share, mean = sum(it >= MISTAKE for it in found) / len(found), statistics.mean(found)
        print(f"{name}: {mean:.1f} points by the reference, and {share:.0%} lose {MISTAKE} or more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--server", default="127.0.0.1:50051", help="the one that reviews")
    parser.add_argument("--peer", help="the one that is asked to analyse; by default the same")
    parser.add_argument("--reference", help="a server with a stronger engine")
    flags = parser.parse_args()
    records = [file.read_bytes() for file in flags.files]
    other = flags.reference or flags.peer or flags.server
    with Client(flags.server) as own, Client(other) as peer:
        if flags.reference:
            compare_losses(own, peer, records)
        else:
            for record in records:
                compare_times(own, peer, record)


if __name__ == "__main__":
    main()
