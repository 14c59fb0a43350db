"""The replay window, for a learner of the caller's own."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tianyuan import _arguments, _core
from tianyuan._arguments import Dtype, Place, Planes, Size

if TYPE_CHECKING:
    from tianyuan.runs import SelfPlayGame

_REFRESH_SECONDS = 1.0


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Samples:
    """Positions with their targets, for the side to move. Each array's first axis is the sample."""

    observation: NDArray[Any]
    """`[sample, plane, row, column]`."""
    legal: NDArray[np.bool_]
    """`[sample, action]`."""
    komi: NDArray[np.float32]
    """As in `Leaves`."""
    terms: NDArray[np.float32]
    """As in `Leaves`."""
    policy: NDArray[np.float32]
    """`[sample, action]`: the search's. Each row sums to 1."""
    value: NDArray[np.float32]
    """From −1 to 1: the game's result, mixed with the search's later values by
    `learner.horizon`."""
    lead: NDArray[np.float32]
    """The same in points. If the net gave no leads, it is the game's final one."""
    ownership: NDArray[np.float32]
    """`[sample, row, column]` at the end: 1 for the mover's, −1 for the opponent's, and 0 for
    nobody's."""
    has_value: NDArray[np.bool_]
    """Whether `value` is known. Only the moves of a game record can lack any of the three."""
    has_lead: NDArray[np.bool_]
    """Whether `lead` is."""
    has_ownership: NDArray[np.bool_]
    """Whether `ownership` is."""


class Replay:
    """The newest samples of a run, or of the games that you `add`, in a growing window.

    Args:
        run: It is followed as it grows, whoever plays its games.
        size: The board whose games it takes. The default is the run's first, or its first game's.
        planes: Those of the samples.
        dtype: Their format.
        window: The samples to keep. The default is the run's, which is 2,000 and 15% of all so far.
        augment: Whether each sample is drawn under a random symmetry.
        settings: A run's `learner.horizon`, `learner.surprise` and those of the window, by their
            names. `{"learner.horizon": 1}` makes each value the game's result.
        seed: Seeds the draws. A run's new games are taken in by the clock, so only with `add` do
            the draws repeat exactly while games come.

    It reads the runs of our own trainer too:

        >>> batch = Replay("runs/9x9", seed=0).sample(4)
        >>> batch.policy.sum(1).round(3).tolist()
        [1.0, 1.0, 1.0, 1.0]
    """

    def __init__(  # noqa: PLR0913
        self,
        run: Place | None = None,
        size: Size | None = None,
        *,
        planes: Planes = "alphago-zero",
        dtype: Dtype = "uint8",
        window: int | None = None,
        augment: bool = True,
        settings: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        # Our learner's batch must fit its window, and here it is not used.
        fixed = {"learner.window": window, "learner.window_limit": window, "learner.batch": 1}
        own = {
            "run": None if run is None else _arguments.place(run),
            "tables": ("{}", _arguments.as_json({**fixed, **(settings or {})})),
            "is_float": _arguments.is_float(dtype),
            "seed": _arguments.seed_or_random(seed),
        }
        self._window = _core.Replay(own | {"size": size, "planes": planes, "augment": augment})
        self._refreshed, self._has_run = -math.inf, run is not None

    def sample(self, count: int) -> Samples:
        """Draws so many, with replacement. The arrays are yours to keep."""
        self._follow()
        return Samples(
            **self._window.sample(_arguments.within("count", count, 1, _arguments.MOST_GAMES))
        )

    def add(self, games: "Iterable[SelfPlayGame]") -> None:
        """Takes in games as `SelfPlay.finished` or `runs.Run.games` gives them."""
        if self._has_run:
            raise ValueError("this replay follows a run, whose games come by themselves")
        for game in games:
            if not game._encoded:
                raise ValueError("a game that was made or changed by hand cannot be added")
            self._window.add(game._encoded)

    def refresh(self) -> None:
        """Takes in the run's new games now. Otherwise it looks for them once a second."""
        self._window.refresh()
        self._refreshed = time.monotonic()

    @property
    def seen(self) -> int:
        """All the samples that it has had, those that have left the window too."""
        self._follow()
        return self._window.counts()[1]

    def __len__(self) -> int:
        self._follow()
        return self._window.counts()[0]

    def _follow(self) -> None:
        if time.monotonic() - self._refreshed >= _REFRESH_SECONDS or not self._window.counts()[0]:
            self.refresh()
