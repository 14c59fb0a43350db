"""Self-play with a net of the caller's own."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tianyuan import _arguments, _core
from tianyuan._arguments import Dtype, Place, Planes, Size
from tianyuan._contest import Match, match
from tianyuan._player import AnyPlayer, answers

if TYPE_CHECKING:
    from tianyuan.runs import SelfPlayGame


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Leaves:
    """Positions that wait for the net. The same arrays are written anew every time."""

    observation: NDArray[Any]
    """`[leaf, plane, row, column]`, seen by the side to move."""
    legal: NDArray[np.bool_]
    """`[leaf, action]`."""
    komi: NDArray[np.float32]
    """The points that the side to move gets beside its area."""
    terms: NDArray[np.float32]
    """`[leaf, 10]`: the rules and the board, as our own net is told them."""
    count: int
    """The rows that are leaves, which nearly always are all. The answers for the rest are
    ignored."""


class SelfPlay:
    """Our trainer's self-play, with your net.

    Threads search one half of the games while you evaluate the other.

    Args:
        games: How many are played at once. A batch of leaves has half as many rows.
        size: The default is the run's, or else 9.
        rules: The default is the run's, or else `chinese`.
        komi: The default is the run's, or else the rules'.
        simulations: For each move. The default is the run's, or else 16.
        kind: Gumbel search, or AlphaZero's PUCT with Dirichlet noise. The default is the run's, or
            else Gumbel search.
        planes: Those that the net is shown.
        dtype: Their format.
        run: A folder or an S3 URL that keeps the games, the curves and the report. It is made if
            need be, and our workers and our learner may share it.
        settings: Those under `game`, `search` and `selfplay` of a run's, by their names, such as
            `{"selfplay.restart_share": 0}`. The komi does not vary and the lead does not count,
            unless you give `selfplay.komi_spread` and `search.score_weight`.
        seed: The same seed and the same answers give the same games, on any number of threads.
        threads: How many search. The default is one for each core.

    A net that knows nothing plays until a game has ended:

        >>> import numpy as np
        >>> play = SelfPlay(8, size=5, simulations=4, seed=0)
        >>> while not (games := play.finished()):
        ...     leaves = play.leaves()
        ...     play.answer(np.zeros(leaves.legal.shape), np.zeros(len(leaves.legal)))
        >>> leaves.observation.shape, games[0].size
        ((4, 17, 5, 5), (5, 5))
    """

    def __init__(  # noqa: PLR0913
        self,
        games: int,
        size: Size | None = None,
        rules: str | None = None,
        *,
        komi: float | None = None,
        simulations: int | None = None,
        kind: Literal["gumbel", "puct"] | None = None,
        planes: Planes = "alphago-zero",
        dtype: Dtype = "uint8",
        run: Place | None = None,
        settings: Mapping[str, Any] | None = None,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None:
        drawn = _arguments.seed_or_random(seed, 32)
        for_new_run = {
            "seed": drawn,
            "game.komi": None if rules is None else _core.Game(rules=rules).komi,
            "selfplay.simulations": 16,
        }
        root = None if kind is None else "gumbel" if _arguments.is_gumbel(kind) else "puct"
        given = {
            "seed": None if seed is None else drawn,
            "game.rules": rules,
            "game.komi": komi,
            "selfplay.root": root,
            "selfplay.simulations": simulations,
            "selfplay.komi_spread": 0,
            "search.score_weight": 0,
            **(settings or {}),
        }
        own = {
            "games": _arguments.within("games", games, 1, _arguments.MOST_GAMES),
            "run": None if run is None else _arguments.place(run),
            "tables": (_arguments.as_json(for_new_run), _arguments.as_json(given)),
            "is_float": _arguments.is_float(dtype),
            "threads": _arguments.thread_count(threads),
        }
        self._games = _core.SelfPlay(own | {"size": size, "planes": planes})
        self._for_matches: dict[str, Any] = {"planes": planes, "dtype": dtype, "threads": threads}
        observation, legal, received, terms = self._games.arrays()
        self._leaves = Leaves(
            observation=observation, legal=legal, komi=received, terms=terms, count=0
        )
        weakref.finalize(self, self._games.close)

    def leaves(self) -> Leaves:
        """Waits for the next batch. It is the same one until it has had its `answer`."""
        if (count := self._games.leaves()) != self._leaves.count:
            self._leaves = replace(self._leaves, count=count)
        return self._leaves

    def answer(
        self,
        logits: ArrayLike,
        value: ArrayLike,
        lead: ArrayLike | None = None,
        ownership: ArrayLike | None = None,
    ) -> None:
        """Takes the net's outputs for the leaves. If they are refused, it can be given others."""
        self._games.answer(
            answers((logits, value, lead, ownership), self._leaves.observation.shape)
        )

    def finished(self) -> "list[SelfPlayGame]":
        """The games that have ended since the last call.

        With a run, it gives only games that are stored there. So that the files stay few, the last
        2% of the games may wait for a later call, or for `close`. At most 20,000 wait to be asked
        for.
        """
        if not (encoded := self._games.finished()):
            return []
        from tianyuan import proto, runs  # noqa: PLC0415 - protobuf is slow to import

        return [runs._game(proto.SelfPlayGame.FromString(game)) for game in encoded]

    @property
    def steps(self) -> int:
        """The training steps that the run was last told of, for a new call to go on from."""
        return self._games.steps()

    def log(self, steps: int, figures: Mapping[str, float] | None = None) -> None:
        """Tells the run how many steps you have trained, and adds figures to its curves.

        A point of a curve is the mean of the figures since the last. `loss/policy`, `loss/win` and
        `loss/ownership` share their charts with our own trainer's. Without a run, it does nothing.
        """
        self._games.log(steps, [(name, float(value)) for name, value in (figures or {}).items()])

    def rate(
        self,
        player: AnyPlayer,
        against: AnyPlayer = "built-in@1",
        games: int = 100,
        *,
        visits: int = 1,
    ) -> Match:
        """Plays a `match` under this self-play's terms, and adds its Elo to the run's ratings."""
        size, rules, komi = self._games.terms
        score = match(
            player,
            against,
            games,
            size=size,
            rules=rules,
            komi=komi,
            visits=visits,
            **self._for_matches,
        )
        self._games.note_rating(score.wins, score.losses, score.draws)
        return score

    def publish(self, model: Place) -> None:
        """Makes a file of `tianyuan.net.save` the run's newest model, for workers and players."""
        self._games.publish(_arguments.place(model))

    def close(self) -> None:
        """Stores the last games, the curves and the report. Python's exit does so too."""
        self._games.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
