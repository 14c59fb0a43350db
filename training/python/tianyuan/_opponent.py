"""The other side of a single agent's games."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tianyuan._core import Entrant
from tianyuan._env import BatchEnv
from tianyuan._player import AnyPlayer, as_player, entrant
from tianyuan._search import run_search
from tianyuan._step import Step

_COLORS = {"black": [0], "white": [1], "random": [0, 1]}


class Opponent:
    """Plays whenever it is not the agent's turn."""

    def __init__(self, batch: BatchEnv, player: AnyPlayer, color: str) -> None:
        if color not in _COLORS:
            raise ValueError(f"color is {color!r}, not 'black', 'white' or 'random'")
        self._batch, self._choices, self._player = batch, _COLORS[color], as_player(player)
        self._colors = np.full(len(batch), self._choices[0], np.uint8)
        self._seated = self._seat()

    def new_games(self, games: list[int] | NDArray[np.bool_], rng: np.random.Generator) -> None:
        """Gives the agent its colour in these."""
        self._colors[games] = rng.choice(self._choices, len(self._colors[games]))

    def reply(self, step: Step, rng: np.random.Generator) -> Step:
        """The games after its moves, with the agent's rewards. One that is cut off is over."""
        turn = (step.to_move != self._colors) & ~(step.terminated | step.truncated)
        if turn.any():
            step = self._batch.step(self._choose(turn, rng), games=turn)
        reward = np.where(step.to_move == self._colors, 0 - step.reward, step.reward)
        return replace(step, reward=reward, terminated=step.terminated | step.truncated)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_seated": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._seated = self._seat()

    def _seat(self) -> Entrant | None:
        if self._player.net == "random":
            return None
        seated = entrant(self._player, 1, self._batch.planes, self._batch.dtype)
        if seated.visits is None:
            raise ValueError("an opponent is 'random', a model or a function")
        return seated

    def _choose(self, games: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.int64]:
        if self._seated is None:
            return self._batch.sample_actions()[games]
        # Gumbel search's noise keeps the games from repeating. With one visit, it samples the
        # policy.
        settings = {
            "is_gumbel": True,
            "candidates": 16,
            "threads": self._batch._arguments["threads"],
        }
        simulations, seed = (self._seated.visits or 1) - 1, int(rng.integers(1 << 63))
        found = run_search(
            self._batch,
            self._seated,
            games,
            noise=None,
            seed=seed,
            constants={},
            simulations=simulations,
            **settings,
        )
        return found.action
