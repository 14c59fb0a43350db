"""A Swiss tournament of engine players, from one feed. Kill it at any time, and start it again."""

import argparse
import json
import os
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc

from tianyuan import proto
from tianyuan.client import Client

BYE = "bye"  # It makes an odd field even, and loses every game.


@dataclass
class Tournament:
    name: str
    levels: dict[str, int]  # By player, in the order of seeding.
    rounds: int
    size: int
    secret: str = field(default_factory=secrets.token_hex)
    # By external id: `players` with Black first, and once known, `id` and Black's `points`.
    games: dict[str, dict[str, Any]] = field(default_factory=dict)
    round: int = 0
    cursor: str = ""

    def apply(self, change: Any) -> None:
        # A summary comes with each result, and again when that is corrected or withdrawn.
        if game := self.games.get(change.summary.details.external_id):
            points = {proto.SEAT_FIRST: 1, proto.SEAT_SECOND: 0}.get(change.summary.winner, 0.5)
            game["points"] = points if change.summary.result else None
        elif change.deleted or change.damaged:
            for game in self.games.values():
                if game["id"] == change.game_id and game["points"] is None:
                    game["points"] = 0.5

    def standings(self) -> tuple[dict[str, float], dict[str, list[str]], dict[str, int]]:
        """Each player's score, opponents, and games as Black less games as White."""
        met: dict[str, list[str]] = {player: [] for player in [*self.levels, BYE]}
        score, blacks = dict.fromkeys(met, 0.0), dict.fromkeys(met, 0)
        for game in self.games.values():
            (black, white), points = game["players"], game["points"]
            for own, other, won, side in (black, white, points, 1), (white, black, 1 - points, -1):
                score[own] += won
                met[own].append(other)
                blacks[own] += 0 if white == BYE else side
        return score, met, blacks

    def pair_round(self) -> None:
        score, met, blacks = self.standings()

        def pairings(free: list[str]) -> Iterator[list[list[str]]]:
            """Every way to pair them with no rematch. A score group's halves meet if they can."""
            top, half = free[0], sum(score[it] == score[free[0]] for it in free) // 2

            def cost(it: str) -> tuple[float, ...]:
                clash = blacks[top] * blacks[it]  # Above 0 if both are due the same colour.
                return it == BYE, clash > 1, -score[it], clash > 0, abs(free.index(it) - half)

            for other in sorted((it for it in free[1:] if it not in met[top]), key=cost):
                pair = [top, other] if len(free) % 4 else [other, top]  # Equals take turns.
                pair.sort(key=lambda it: (it == BYE, blacks[it]))
                left = [it for it in free if it not in pair]
                yield from ([pair, *rest] for rest in (pairings(left) if left else [[]]))

        ranked = sorted(self.levels, key=lambda it: -score[it]) + [BYE] * (len(self.levels) % 2)
        self.round += 1
        for board, pair in enumerate(next(pairings(ranked)), 1):
            game = {"players": pair, "id": None, "points": 1 if BYE in pair else None}
            self.games[f"{self.name}/{self.round}/{board}"] = game

    def request(self, key: str) -> dict[str, Any]:
        """It is the same after a restart, so asking again gets the same game."""
        labels = {"tournament": self.name, "round": str(self.round)}
        details: dict[str, Any] = {"external_id": key, "labels": labels}
        settings: dict[str, Any] = {"size": self.size}
        fields = {"request_id": f"{self.secret}/{key}", "settings": settings, "details": details}
        for seat, player in zip(("first", "second"), self.games[key]["players"], strict=True):
            fields[f"{seat}_name"], details[seat] = player, {"player_id": player}
            settings[f"{seat}_engine"] = {"level": self.levels[player]}
        return fields

    def print_table(self) -> None:
        score, met, _ = self.standings()
        sos = {it: sum(score[other] for other in met[it]) for it in self.levels} | {BYE: 0}
        rows = {it: (score[it], sos[it], sum(sos[o] for o in met[it])) for it in self.levels}
        print("place", "player", "level", "score", "SOS", "SOSOS", sep="\t")
        for place, player in enumerate(sorted(rows, key=lambda it: rows[it], reverse=True), 1):
            print(place, player, self.levels[player], *rows[player], sep="\t")


def call(client: Client, method: str, **fields: Any) -> Any:
    while True:
        try:
            return client.call(f"GameService/{method}", **fields)
        except grpc.RpcError as error:
            if error.code().name not in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"):
                raise
            time.sleep(1)


def run(client: Client, event: Tournament, file: Path) -> None:
    for answer in client.watch_games(cursor=event.cursor, labels={"tournament": event.name}):
        for change in answer.changes:
            event.apply(change)
        event.cursor = answer.cursor
        # After a restart, the feed may have an appeal yet to bring.
        is_over = answer.caught_up and all(it["points"] is not None for it in event.games.values())
        is_finished = is_over and event.round == event.rounds
        if is_over and not is_finished:
            event.pair_round()
        # The cursor is saved with the results, and a pairing before its game is created.
        file.with_suffix(".new").write_text(json.dumps(vars(event)))
        file.with_suffix(".new").replace(file)
        if is_finished:
            return
        for key, game in event.games.items():
            if game["id"] is None and BYE not in game["players"]:
                game["id"] = call(client, "CreateGame", **event.request(key)).game.game_id


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="NAME.json keeps the tournament and its terms")
    parser.add_argument("--servers", nargs="+", default=["127.0.0.1:50051"])
    for flag, default in {"--players": 64, "--rounds": 6, "--size": 9, "--top-level": 5}.items():
        parser.add_argument(flag, type=int, default=default, help=f"{default} by default")
    flags = parser.parse_args()
    count, top, file = flags.players, flags.top_level, Path(f"{flags.name}.json")
    if not 0 < 2 * flags.rounds <= count + 1:
        parser.error("with more rounds than half the players, a rematch may be forced")
    levels = {f"player-{seed + 1}": top - seed * top // count for seed in range(count)}
    new = Tournament(flags.name, levels, flags.rounds, flags.size)
    event = Tournament(**json.loads(file.read_text())) if file.exists() else new
    with Client(flags.servers, api_key=os.environ.get("TIANYUAN_API_KEY")) as client:
        run(client, event, file)
    event.print_table()
