"""Matches and tournaments."""

import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tianyuan import _arguments, _core
from tianyuan._arguments import Dtype, Planes, Size
from tianyuan._core import Game
from tianyuan._player import AnyPlayer, as_player, entrant, name_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """The first player's score."""

    games: int
    """All that were played."""
    wins: int
    """Those that it won."""
    losses: int
    """Those that it lost."""
    draws: int
    """The rest."""
    win_rate: float
    """A draw counts as half a win."""
    elo: float
    """How much stronger it is."""
    elo_interval: tuple[float, float]
    """Wilson's 95% interval."""
    records: list[Game] = field(repr=False)
    """The games, with their players and results. The first player has Black in the first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """A rating in a tournament."""

    elo: float
    """Against the anchor, or in a comparison against the other group."""
    elo_interval: tuple[float, float]
    """Of 95%. That of a group or a comparison counts the spread between seeds."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Standings:
    """A tournament's ratings. `print` shows them as a table."""

    players: dict[str, Standing]
    """By name, strongest first."""
    groups: dict[str, Standing]
    """The mean of each recipe that has several seeds."""
    comparisons: dict[tuple[str, str], Standing]
    """For each two groups, how much stronger the one that was named later is. Its name comes
    first."""
    table: str = field(repr=False)
    """All of them as text."""

    def __str__(self) -> str:
        return self.table


def match(  # noqa: PLR0913
    first: AnyPlayer,
    second: AnyPlayer,
    games: int = 100,
    *,
    size: Size | None = None,
    rules: str | None = None,
    komi: float | None = None,
    visits: int = 400,
    planes: Planes = "alphago-zero",
    dtype: Dtype = "uint8",
    opening_moves: int = 2,
    seed: int = 0,
    threads: int | None = None,
    **constants: Any,
) -> Match:
    """Plays two players against each other, as `tianyuan-selfplay match` does.

    Args:
        first: A function; a model or a run, perhaps as `MODEL@VISITS`; `built-in`; `random`;
            `gtp:COMMAND`; or a `Player`. A function is called on this thread, with up to 64 rows.
        second: The same.
        games: Each opening is played twice, once with each colour.
        size: The default is the models' own, or else 9.
        rules: The default is the models' own, or else `chinese`.
        komi: The default is the models' own, or else the rules'.
        visits: For each move of a player that has none of its own. 1 is no search.
        planes: Those that a function is shown.
        dtype: Their format.
        opening_moves: The random moves of an opening. Take 4 for more than 100 games.
        seed: Seeds the openings.
        threads: How many search. The default is one for each core.
        constants: Those of the search, such as `c_puct=1.5`.

    The built-in model needs no search to beat random moves:

        >>> match("built-in@1", "random", games=4).wins
        4
    """
    players = [as_player(first), as_player(second)]
    entrants = [entrant(player, visits, planes, dtype) for player in players]
    settings = _settings(games, opening_moves, threads, constants) | {"terms": (size, rules, komi)}
    return _play(entrants, [name_of(player) for player in players], seed, settings)


def tournament(  # noqa: PLR0913
    players: Iterable[AnyPlayer] | Mapping[str, AnyPlayer],
    games: int = 100,
    *,
    anchor: str | None = None,
    size: Size | None = None,
    rules: str | None = None,
    komi: float | None = None,
    visits: int = 400,
    planes: Planes = "alphago-zero",
    dtype: Dtype = "uint8",
    opening_moves: int = 2,
    seed: int = 0,
    threads: int | None = None,
    **constants: Any,
) -> Standings:
    """Plays a `match` between each two players, and rates them all together.

    `players` may be a mapping from their names. Runs that differ only by their seeds are grouped,
    and so is each `Player` with the same `group`. The player that `anchor` names is rated 0, and
    plays too. Without one, the first player is, or the mean of its group.

        >>> list(tournament(["random", "built-in@1"], games=4).players)
        ['built-in@1', 'random']
    """
    if isinstance(players, str):
        raise TypeError("players must be a list of players, and not one name")
    if isinstance(players, Mapping):
        seated = [replace(as_player(player), name=name) for name, player in players.items()]
    else:
        seated = [as_player(player) for player in players]
    if anchor is not None and anchor not in map(name_of, seated):
        seated.append(as_player(anchor))
    names = [name_of(player) for player in seated]
    if len(set(names)) != len(names) or len(names) <= 1:
        raise ValueError(f"a tournament needs two or more players of different names, not {names}")
    entrants = [entrant(player, visits, planes, dtype) for player in seated]
    settings = _settings(games, opening_moves, threads, constants)
    settings["terms"] = _core.terms_of(entrants, (size, rules, komi))
    pairings = []
    for number, pair in enumerate(itertools.combinations(range(len(seated)), 2)):
        score = _play(
            [entrants[at] for at in pair], [names[at] for at in pair], seed + number, settings
        )
        pairings.append((pair, (score.wins, score.losses, score.draws)))
    contenders = [
        (name, player.group or it.recipe, player.group)
        for name, player, it in zip(names, seated, entrants, strict=True)
    ]
    rows, table = _core.standings(
        contenders, pairings, None if anchor is None else names.index(anchor)
    )
    kinds: dict[str, dict[Any, Standing]] = {"player": {}, "group": {}, "comparison": {}}
    for row in json.loads(rows):
        name = (row["name"], row["against"]) if "against" in row else row["name"]
        kinds[row["kind"]][name] = Standing(elo=row["elo"], elo_interval=tuple(row["elo_interval"]))
    return Standings(
        players=kinds["player"], groups=kinds["group"], comparisons=kinds["comparison"], table=table
    )


def _settings(
    games: int, opening_moves: int, threads: int | None, constants: Mapping[str, Any]
) -> dict[str, Any]:
    return {
        "games": _arguments.within("games", games, 1, _arguments.MOST_GAMES),
        "opening_moves": _arguments.within("opening_moves", opening_moves, 0, 255),
        "threads": _arguments.thread_count(threads),
        "constants": _arguments.as_json(constants),
    }


def _play(
    entrants: list[_core.Entrant], names: list[str], seed: int, settings: dict[str, Any]
) -> Match:
    own = {"names": names, "seed": _arguments.seed_or_random(seed, 32)}
    rating, records = _core.play_match(entrants[0], entrants[1], settings | own)
    score = json.loads(rating)
    return Match(**score | {"elo_interval": tuple(score["elo_interval"]), "records": records})
