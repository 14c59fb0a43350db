"""Holds each chain's `confidence` at the end of records against how often KataGo agrees.

The folder holds SGF files of one size. It needs the Python of .tools/venv.
"""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from sgfmill import common

from dead_stones import TIANYUAN
from make_endings import SETTINGS, Piped, analyse


def verdicts(katago: Piped, file: Path, size: int, visits: int) -> list[tuple[float, bool]]:
    """Each chain's confidence, and whether KataGo agrees with either side to move, on average."""
    score = [str(TIANYUAN), "score", "--json", "--dead=auto", "--finish=never", str(file)]
    chains = json.loads(subprocess.check_output(score))["chains"]
    stones = [(it["color"][0].upper(), stone) for it in chains for stone in it["stones"]]
    query = {"rules": "japanese", "komi": 6.5, "maxVisits": visits, "includeOwnership": True}
    owners = [
        analyse(katago, size, initialStones=stones, initialPlayer=first, **query)["ownership"]
        for first in "BW"
    ]

    def black_share(stone: str) -> float:
        row, column = common.move_from_vertex(stone, size)
        return float(mean(owner[(size - 1 - row) * size + column] for owner in owners))

    found = []
    for chain in chains:
        is_kept = (mean(map(black_share, chain["stones"])) > 0) == (chain["color"] == "black")
        found.append((chain["confidence"], is_kept == (chain["status"] != "dead")))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--net", required=True, help="a KataGo net")
    parser.add_argument("--size", type=int, default=19)
    parser.add_argument("--visits", type=int, default=4)
    given = parser.parse_args()

    agreed: defaultdict[float, list[bool]] = defaultdict(list)
    with tempfile.NamedTemporaryFile("w", suffix=".cfg") as config:
        print(SETTINGS, file=config, flush=True)
        katago = Piped("katago", "analysis", "-model", given.net, "-config", config.name)
        for file in sorted(given.folder.glob("*.sgf")):
            for confidence, agrees in verdicts(katago, file, given.size, given.visits):
                agreed[confidence].append(agrees)
    for confidence, chains in sorted(agreed.items(), reverse=True):
        print(f"confidence {confidence:g}: {sum(chains)} of {len(chains)} chains agreed")


if __name__ == "__main__":
    main()
