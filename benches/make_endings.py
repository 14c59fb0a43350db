"""Makes final positions whose dead stones are model-labelled by KataGo, for `dead_stones.py`.

KataGo's policy or GNU Go plays each game to two passes. A position is kept only if KataGo is sure
of every chain, and says the same whichever side moves first.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import Any

from sgfmill import boards, common, sgf, sgf_moves

SURE = 0.7
SETTINGS = """
numAnalysisThreads = 1
numSearchThreadsPerAnalysisThread = 1
numEigenThreadsPerModel = 1
nnMaxBatchSize = 1
reportAnalysisWinratesAs = BLACK
"""

Move = tuple[str, str]


class Piped:
    """A program that answers line by line."""

    def __init__(self, *command: str | Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )

    def ask(self, line: str) -> str:
        assert self.process.stdin
        assert self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        return next(answer for answer in self.process.stdout if answer.strip())


def analyse(katago: Piped, size: int, **query: object) -> Any:
    board = {"id": "0", "boardXSize": size, "boardYSize": size, "moves": []}
    answer = json.loads(katago.ask(json.dumps(board | query)))
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return answer


def is_over(moves: list[Move], size: int) -> bool:
    return [point for _, point in moves[-2:]] == ["pass"] * 2 or len(moves) > 2 * size * size


def katago_game(katago: Piped, size: int, rng: random.Random) -> list[Move]:
    points = [common.format_vertex((size - 1 - i // size, i % size)) for i in range(size * size)]
    moves: list[Move] = []
    while not is_over(moves, size):
        query = {"rules": "japanese", "komi": 6.5, "maxVisits": 1, "includePolicy": True}
        policy = analyse(katago, size, moves=moves, **query)["policy"]
        # Loose play early on starts fights; careful play later finishes them.
        power = 0.8 if len(moves) < size * size / 3 else 3.0
        (point,) = rng.choices([*points, "pass"], [max(share, 0) ** power for share in policy])
        moves.append(("BW"[len(moves) % 2], point))
    return moves


def gnugo_game(size: int, rng: random.Random) -> list[Move]:
    seed = str(rng.randrange(1, 1 << 30))
    gnugo = Piped("gnugo", "--mode", "gtp", "--level", "1", "--never-resign", "--seed", seed)
    gnugo.ask(f"boardsize {size}")
    inner = [(row, column) for row in range(1, size - 1) for column in range(1, size - 1)]
    moves = [("BW"[i % 2], common.format_vertex(p)) for i, p in enumerate(rng.sample(inner, 4))]
    for colour, point in moves:
        gnugo.ask(f"play {colour} {point}")
    while not is_over(moves, size):
        colour = "BW"[len(moves) % 2]
        moves.append((colour, gnugo.ask(f"genmove {colour}")[1:].strip().lower()))
    gnugo.ask("quit")
    return moves


def label(katago: Piped, board: boards.Board, visits: int) -> list[str] | None:
    """The dead stones, unless KataGo is in doubt."""
    size, stones = board.side, board.list_occupied_points()
    placed = [(colour.upper(), common.format_vertex(point)) for colour, point in stones]
    verdicts = []
    for first in "BW":
        query = {"rules": "chinese", "komi": 7.5, "maxVisits": visits, "includeOwnership": True}
        owner = analyse(katago, size, initialStones=placed, initialPlayer=first, **query)
        kept = [
            owner["ownership"][(size - 1 - row) * size + column] * (1 if colour == "b" else -1)
            for colour, (row, column) in stones
        ]
        if any(abs(share) < SURE for share in kept):
            return None
        verdicts.append([name for (_, name), share in zip(placed, kept, strict=True) if share < 0])
    return verdicts[0] if verdicts[0] == verdicts[1] else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets SGF files, and rows in expected.tsv")
    parser.add_argument("--net", required=True, help="a KataGo net")
    parser.add_argument("--player", choices=["katago", "gnugo"], default="katago")
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--visits", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    given.folder.mkdir(parents=True, exist_ok=True)
    config, table = given.folder / "katago.cfg", given.folder / "expected.tsv"
    config.write_text(SETTINGS)
    katago = Piped("katago", "analysis", "-model", given.net, "-config", config)
    if not table.exists():
        table.write_text("file\tdead\n")
    size, kept = given.size, 0
    for number in range(given.games):
        name = f"{given.player}-{size}-{given.seed}-{number:03}.sgf"
        rng = random.Random(name)
        by_katago = given.player == "katago"
        board = boards.Board(size)
        for colour, point in katago_game(katago, size, rng) if by_katago else gnugo_game(size, rng):
            if point != "pass":
                board.play(*common.move_from_vertex(point, size), colour.lower())
        if (dead := label(katago, board, given.visits)) is not None:
            game = sgf.Sgf_game(size)
            sgf_moves.set_initial_position(game, board)
            (given.folder / name).write_bytes(game.serialise())
            with table.open("a") as rows:
                print(name, " ".join(dead), sep="\t", file=rows)
            kept += 1
    print(f"kept {kept} of {given.games}")


if __name__ == "__main__":
    main()
