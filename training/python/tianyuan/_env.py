"""Many games stepped by one call."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tianyuan._arguments import MOST_GAMES, Planes, seed_or_random, within
from tianyuan._arrays import ArraySource
from tianyuan._core import Batch, Game, Snapshot
from tianyuan._step import Step

_DTYPES = {"uint8": np.uint8, "float32": np.float32, "bits": np.uint64}


class BatchEnv:
    """Games of Go in which the caller plays both sides.

    An action is `row * width + column` from the top left, and the last one is the pass. A game ends
    at two passes, and is won by area as the board stands, with komi.

    Args:
        games: How many.
        size: A side, or `(width, height)`.
        rules: One of `tianyuan.RULE_SETS`. It decides which moves are legal, and the default komi.
        komi: What White gets: one number, or one for each game.
        max_moves: A game is cut off after so many. The default is two for each point.
        count_truncated: Whether a game that is cut off has a reward too, as the board stands.
        planes: AlphaGo Zero's 17, our 24 tactical ones, those 24 just as our trainer sees them,
            with 16 for 1 and the komi, or none.
        dtype: The format of the planes.
        autoreset: When a finished game starts again. With `"next-step"`, the step that ends it
            shows its last position, and the one after ignores its action and shows the new game.
            With `"same-step"`, the reward and flags are the old game's and the rest is the new
            one's. With `"never"`, it stays as it ended until `reset`.
        ownership: Whether steps have `Step.ownership`.
        threads: How many share a step. The default is one for each core, at 128 games or more each.
        seed: Seeds `sample_actions`.

    Black takes the centre of one board and a corner of the other, and then both sides pass:

        >>> env = BatchEnv(2, size=3, komi=[0.5, 9.5])
        >>> env.step([4, 0]).legal.sum(axis=1).tolist()
        [9, 9]
        >>> for _ in range(2):
        ...     step = env.step([9, 9])
        >>> step.terminated.tolist(), step.reward.tolist()
        ([True, True], [1.0, -1.0])
    """

    num_games: int
    """How many games it has, as `len` gives too."""
    num_actions: int
    """The points of the board, and the pass."""
    size: tuple[int, int]
    """The width and the height."""
    observation_shape: tuple[int, ...]
    """That of one game's planes."""
    planes: Planes | None
    """As it was given."""
    dtype: str
    """As it was given."""

    def __init__(  # noqa: PLR0913
        self,
        games: int,
        size: int | tuple[int, int] | str = 19,
        rules: str = "chinese",
        *,
        komi: ArrayLike | None = None,
        max_moves: int | None = None,
        count_truncated: bool = False,
        planes: Planes | None = "alphago-zero",
        dtype: Literal["uint8", "float32", "bits"] = "uint8",
        autoreset: Literal["next-step", "same-step", "never"] = "next-step",
        ownership: bool = False,
        threads: int | None = None,
        seed: int | None = None,
    ) -> None:
        within("games", games, 1, MOST_GAMES)
        for name, count in (("max_moves", max_moves), ("threads", threads)):
            if count is not None and operator.index(count) < 1:
                raise ValueError(f"{name} is {count}, but must be at least 1")
        if dtype not in _DTYPES:
            raise ValueError(f"dtype is {dtype!r}, not one of {', '.join(map(repr, _DTYPES))}")
        if (planes, dtype) == ("trainer", "bits"):
            raise ValueError("the trainer's planes hold the komi, so their dtype cannot be 'bits'")
        self.planes, self.dtype = planes, dtype
        settings: dict[str, Any] = {"rules": rules, "autoreset": autoreset, "max_moves": max_moves}
        settings |= {"count_truncated": count_truncated, "planes": planes, "threads": threads}
        self._arguments = settings | {"dtype": dtype, "ownership": ownership}
        self._batch = Batch(
            games, size, settings | {"planes": planes or "none", "threads": threads or 0}
        )
        count, height, width = self._batch.shape
        self.num_games = games
        self.num_actions = width * height + 1
        self.size = (width, height)
        board = (-(-width * height // 64),) if dtype == "bits" else (height, width)
        self.observation_shape = (count if planes else 0, *board)
        self._sources = {
            "observation": ArraySource((games, *self.observation_shape), _DTYPES[dtype]),
            "legal": ArraySource((games, self.num_actions), np.bool_),
            "reward": ArraySource((games,), np.float32),
            "terminated": ArraySource((games,), np.bool_),
            "truncated": ArraySource((games,), np.bool_),
            "to_move": ArraySource((games,), np.uint8),
            "ownership": ArraySource((games, height if ownership else 0, width), np.int8),
            "black_lead": ArraySource((games,), np.float32),
            "hash": ArraySource((games,), np.uint64),
        }
        self._batch.seed(seed_or_random(seed), 0)
        if komi is not None:
            self.reset(komi=komi)

    def reset(
        self,
        games: ArrayLike | None = None,
        *,
        start: Game | Sequence[Game] | None = None,
        komi: ArrayLike | None = None,
        seed: int | None = None,
        out: Step | None = None,
    ) -> Step:
        """Starts games again, and returns all of them.

        Args:
            games: Their places, or a mask with a flag for each game. The default is all.
            start: What they start from, now and at every later reset: one `Game`, or one each.
                Its history counts for superko.
            komi: Their komi from now on. The default is that of `start` with its compensation for
                handicap stones, or else the one they have.
            seed: Seeds `sample_actions` anew.
            out: As for `step`.
        """
        places = self._places(games)
        starts = [start] * len(places) if start is None or isinstance(start, Game) else list(start)
        komis = [komi] * len(places) if np.ndim(komi) == 0 else np.asarray(komi).tolist()  # type: ignore[arg-type]
        for name, values in (("start", starts), ("komi", komis)):
            if len(values) != len(places):
                raise ValueError(f"{name} has {len(values)} values for {len(places)} games")
        seed, step = None if seed is None else seed_or_random(seed), self._step(out)
        self._batch.restart(list(zip(places, starts, komis, strict=True)))
        if seed is not None:
            self._batch.seed(seed, 0)
        self._batch.observe(_arrays(step))
        return step

    def step(
        self, actions: ArrayLike, *, games: ArrayLike | None = None, out: Step | None = None
    ) -> Step:
        """Plays one action in each game, and returns all games. If any is illegal, no game changes.

        With `games`, which are places or a mask, there is one action for each of those, and the
        others stay as they are.

        The arrays returned are the caller's to keep. With `out`, an earlier `Step`, its arrays are
        written instead; `dataclasses.replace` puts an array of the caller's own in one.
        """
        chosen, places = np.asarray(actions), None if games is None else self._places(games)
        count = self.num_games if places is None else len(places)
        if chosen.dtype.kind not in "iu" and (count or chosen.size):
            raise TypeError(f"actions must be integers, not {chosen.dtype}")
        if chosen.shape != (count,):
            raise ValueError(
                f"actions has shape {chosen.shape}, but must have one action for each game: "
                f"{(count,)}"
            )
        step = self._step(out)
        self._batch.step(np.require(chosen, np.int64, ["C", "A"]), places, _arrays(step))
        return step

    def observe(self, *, out: Step | None = None) -> Step:
        """Every game as it is now, as after `restore` or `copy`."""
        step = self._step(out)
        self._batch.observe(_arrays(step))
        return step

    def sample_actions(self) -> NDArray[np.int64]:
        """A legal action for each game, the pass included, all equally likely."""
        return self._batch.sample_actions()

    @property
    def komi(self) -> NDArray[np.float32]:
        """A copy of each game's komi."""
        return np.array(self._batch.komi(), np.float32)

    def game(self, game: int) -> Game:
        """A copy of one game, to draw, count, play on or write as SGF."""
        return self._batch.game(game)

    @overload
    def save(self, game: int) -> Snapshot: ...
    @overload
    def save(self, game: Sequence[int] | NDArray[Any]) -> list[Snapshot]: ...
    def save(self, game: ArrayLike) -> Snapshot | list[Snapshot]:
        """One game with its history, its komi and the moves left before it is cut off.

        Several places, or a mask, give a list.
        """
        saved = self._batch.save(self._places(game))
        return saved if np.ndim(game) else saved[0]

    def restore(self, game: ArrayLike, snapshot: Snapshot | Sequence[Snapshot]) -> None:
        """Puts a saved game in a place. It may be from any batch with this board and rules.

        Several places, or a mask, take one snapshot for all, or one each.
        """
        places = self._places(game)
        snapshots = [snapshot] * len(places) if isinstance(snapshot, Snapshot) else snapshot
        if len(snapshots) != len(places):
            raise ValueError(f"snapshot has {len(snapshots)} values for {len(places)} games")
        self._batch.restore(list(zip(places, snapshots, strict=True)))

    def copy(self, source: ArrayLike, target: ArrayLike) -> None:
        """Makes the game in one place the same as that in another.

        Several targets take one source for all, or one each. As in `games[target] = games[source]`,
        every source is read before any target is written.
        """
        targets = self._places(target)
        sources = self._places(source) * (1 if np.ndim(source) else len(targets))
        if len(sources) != len(targets):
            raise ValueError(f"source has {len(sources)} values for {len(targets)} games")
        self._batch.copy(list(zip(sources, targets, strict=True)))

    def __getstate__(self) -> dict[str, Any]:
        arguments = self._arguments | {"games": self.num_games, "size": self.size}
        games = {"starts": self._batch.starts(), "games": self._batch.save(self._places(None))}
        return games | {"arguments": arguments, "sampling": self._batch.sampling()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        BatchEnv.__init__(self, **state["arguments"])
        self.reset(start=state["starts"])
        self.restore(range(self.num_games), state["games"])
        self._batch.seed(*state["sampling"])

    def __len__(self) -> int:
        return self.num_games

    def __repr__(self) -> str:
        return f"<BatchEnv of {self.num_games} games on {self.size[0]}x{self.size[1]}>"

    def _places(self, games: ArrayLike | None) -> list[int]:
        if games is None:
            return list(range(self.num_games))
        given = np.atleast_1d(games)
        if given.dtype == np.bool_ and given.shape == (self.num_games,):
            given = np.flatnonzero(given)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise TypeError(
                f"games must be places, or a mask of shape {(self.num_games,)}, "
                f"not {given.dtype} of shape {given.shape}"
            )
        places: list[int] = given.tolist()
        return places

    def _step(self, out: Step | None) -> Step:
        if out is None:
            return Step(**{name: source.take() for name, source in self._sources.items()})
        if not isinstance(out, Step):
            raise TypeError(f"out must be a Step, not {type(out).__name__}")
        arrays = {name: getattr(out, name) for name in self._sources}
        for name, source in self._sources.items():
            # A step that was put together by hand may leave these two out.
            if name not in {"black_lead", "hash"} or np.size(arrays[name]):
                source.check(f"out.{name}", arrays[name])
        for (first, one), (second, other) in itertools.combinations(arrays.items(), 2):
            if np.may_share_memory(one, other):
                raise ValueError(f"out.{first} and out.{second} share memory")
        return out


def _arrays(step: Step) -> tuple[NDArray[Any] | None, ...]:
    """In the binding's order, with None for those that were not asked for."""
    return (
        step.observation if step.observation.size else None,
        step.legal.view(np.uint8),
        step.reward,
        step.terminated,
        step.truncated,
        step.to_move,
        *(it if it.size else None for it in (step.ownership, step.black_lead, step.hash)),
    )
