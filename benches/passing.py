#!/usr/bin/env python3
"""Has `tianyuan-selfplay gtp` play itself under Japanese rules, and looks at how each game ends:
whether a stone costs its player a point once the position is settled, and whether the engine's lead
at the last move is within a point of the count. It needs the `tianyuan` package.
"""

import argparse
import random
import re
import subprocess
from pathlib import Path

import tianyuan

from dead_stones import TIANYUAN

SELFPLAY = TIANYUAN.with_name("tianyuan-selfplay")
KOMI = 6.5
# A game is settled only in about so many of its last moves.
LAST_MOVES = 24


def play(engine: subprocess.Popen[str], size: int, seed: int) -> tuple[tianyuan.Game, float]:
    """A game from two random moves, and Black's lead as the engine gave it with the last move."""

    def send(command: str) -> str:
        assert engine.stdin
        assert engine.stdout
        print(command, file=engine.stdin, flush=True)
        return "".join(iter(engine.stdout.readline, "\n"))

    game, lead = tianyuan.Game(size, "japanese", komi=KOMI), 0.0
    for command in (f"boardsize {size}", f"komi {KOMI}"):
        send(command)
    inner = [size * y + x for y in range(2, size - 2) for x in range(2, size - 2)]
    for action in random.Random(seed).sample(inner, 2):
        send(f"play {game.to_move} {game.point(action)}")
        game.play(action)
    while not game.is_over and len(game.moves) < 3 * size * size:
        report = send(f"kata-genmove_analyze {game.to_move} rootInfo true maxmoves 1")
        lead = float(re.findall(r"scoreLead (\S+)", report)[-1])
        lead = lead if game.to_move == "black" else -lead
        game.play(report.split()[-1])
    return game, lead


def black_lead(count: tianyuan.Count) -> float:
    black, white = count.totals
    return black - white


def costly_moves(game: tianyuan.Game) -> list[str]:
    """The stones that were played in a settled position, and left their player worse off."""
    game, costly = game.copy(), []
    after = game.count(finish="always")
    for color, move in reversed(game.moves[-LAST_MOVES:]):
        game.undo()
        before = game.count(finish="always")
        gain = (black_lead(after) - black_lead(before)) * (1 if color == "black" else -1)
        if move != "pass" and not before.unsettled and gain < 0:
            costly.append(f"{len(game.moves) + 1} {move} {gain:+g}")
        after = before
    return costly


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--sizes", type=int, nargs="+", default=[7, 9, 11, 13])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sgf", type=Path, help="a folder for the games that went wrong")
    options, flags = parser.parse_known_args()
    command = [str(SELFPLAY), "gtp", "--rules", "japanese", "--no-resign", *flags]
    clean, close = 0, 0
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:
        for number in range(options.seed, options.seed + options.games):
            game, lead = play(engine, options.sizes[number % len(options.sizes)], number)
            costly, counted = costly_moves(game), black_lead(game.count())
            clean, close = clean + (not costly), close + (abs(lead - counted) <= 1)
            if options.sgf and (costly or abs(lead - counted) > 1):
                print(f"game {number}: lead {lead:+}, count {counted:+}, costly moves {costly}")
                (options.sgf / f"{number}.sgf").write_text(game.to_sgf())
    print(f"no point lost by playing on: {clean} of {options.games}")
    print(f"lead within a point of the count: {close} of {options.games}")


if __name__ == "__main__":
    main()
