#!/usr/bin/env python3
"""Times `tianyuan check` over a folder beside sgfmill reading and replaying the same files, on one
core; then shows how `check`'s time grows with each kind of large input.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sgfmill import sgf, sgf_moves

TIANYUAN = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan"
TRIPLE_KO = (
    "AB[ba][ab][bc][bd][ae][ce][bf][bg][ah][bi]AW[ca][bb][db][cc][cd][de][cf][cg][bh][dh][ci]"
)
CYCLE = ";B[cb];W[be];B[ch];W[bb];B[ce];W[bh]"
NGF = "Game\n19\na\nb\nplace\n0\n0\n6\n20200102\n5\nresult\n1\nPMABBREER\n"
UGF = "[Header]\n[Data]\nQP,B1,1,0\n[ReviewNode]\nNODE,1,0,0,0\n"

# Each makes a file whose length grows with n. Games are repeated to outweigh the program's start.
SHAPES: dict[str, Callable[[int], str]] = {
    "moves": lambda n: f"(;SZ[9]RU[chinese-tournament]{TRIPLE_KO}{CYCLE * (n // 6)})" * 50,
    "nesting": lambda n: ("(;SZ[9]" + "(;B[](;W[]" * (n // 2) + ")" * (n + 1)) * 200,
    "variations": lambda n: "(;SZ[9]" + "(;B[ee];W[cc])" * 200 * n + ")",
    "set-up": lambda n: "(;SZ[25]" + "AB[aa:yx]AE[aa:yx]" * 5 * n + ")",
    "comment": lambda n: "(;SZ[9]C[" + "\\]圍棋 " * 500 * n + "])",
    "games": lambda n: "(;SZ[9]KM[7]RU[cn];B[ee])\n" * 5 * n,
    "broken games": lambda n: "(;SZ[99])\n" * 5 * n,
    "games cut short": lambda n: "(;SZ[9];B[ee]\n" * 5 * n,
    "brackets": lambda n: "(;SZ[9]C[" + "a [b] " * 200 * n + "])",
    "GIB header": lambda n: "\\HS\n" + "\\[GAMENAME=a\\]\n" * 50 * n + "\\GS\n\\GE",
    "NGF comments": lambda n: NGF + "IDB[1] a[EndTxt]\n" * 50 * n,
    "UGF variations": lambda n: UGF + "VARIATION,\nNODE,2,1,1,1\n" * 20 * n,
}


def best_of(runs: int, work: Callable[[], object]) -> float:
    def timed() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(timed() for _ in range(runs))


def check(path: Path, runs: int) -> float:
    command: list[str | Path] = [TIANYUAN, "check", "--json", path]
    return best_of(runs, lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=False))


def replay_with_sgfmill(folder: Path) -> None:
    for file in folder.rglob("*.sgf"):
        board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(file.read_bytes()))
        for colour, point in moves:
            if point:
                board.play(*point, colour)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=int, default=2_000, help="the size of the smaller inputs")
    given = parser.parse_args()
    folder = given.folder
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    own, peer = check(folder, 10), best_of(10, lambda: replay_with_sgfmill(folder))
    print(f"Tianyuan {1000 * own:.1f} ms, sgfmill {1000 * peer:.0f} ms: {peer / own:.0f}× as fast")

    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "large.sgf"
        for name, shape in SHAPES.items():
            seconds = []
            for n in (given.scale, 10 * given.scale):
                file.write_text(shape(n), encoding="utf-8")
                seconds.append(check(file, 3))
            print(f"ten times the {name}: {seconds[1] / seconds[0]:.1f}× the time")


if __name__ == "__main__":
    main()
