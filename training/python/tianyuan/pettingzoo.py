"""Go for PettingZoo's turn-based API, with the agents and the shapes of its own `go_v5`.

The planes are AlphaGo Zero's, not `go_v5`'s: the first is the mover's stones, and the last is ones
for Black. An illegal move raises an error, and does not end the game. A game that
`max_moves` cuts off has no reward unless you give `count_truncated=True`, and `infos` has its
`black_lead`.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from tianyuan import BatchEnv

__all__ = ["GoEnv", "env"]

_Observation = dict[str, NDArray[Any]]


class GoEnv(AECEnv[str, _Observation, Any]):  # type: ignore[misc]
    """One game between `black_0` and `white_0`. Other arguments go to `BatchEnv`.

    Both agents observe the planes of the side to move, as `[row, column, plane]`. The
    `action_mask` of the other is empty. `reset` takes the options `start` and `komi`.

        >>> table = env(size=9)
        >>> table.reset()
        >>> table.step(40)
        >>> table.agent_selection, table.observe("white_0")["observation"].shape
        ('white_0', (9, 9, 17))
    """

    batch: BatchEnv
    """What holds the game."""

    metadata = {  # noqa: RUF012
        "name": "tianyuan_go_v0",
        "render_modes": ["human", "ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, *, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__()
        if render_mode not in {None, "human", "ansi"}:
            raise ValueError(f"render_mode is {render_mode!r}, not 'human', 'ansi' or None")
        self.render_mode = render_mode
        self.batch = BatchEnv(1, autoreset="never", dtype="uint8", **settings)
        self.possible_agents = ["black_0", "white_0"]
        (planes, height, width), actions = self.batch.observation_shape, self.batch.num_actions
        high = 127 if self.batch.planes == "trainer" else 1
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, high, (height, width, planes), np.uint8),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        given = options or {}
        self._now = self.batch.reset(seed=seed, start=given.get("start"), komi=given.get("komi"))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._take_turn()

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        self._now = self.batch.step([action])
        reward = float(self._now.reward[0])
        self.rewards = {agent: reward if agent == mover else 0 - reward for agent in self.agents}
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self._now.terminated[0] or self._now.truncated[0]:
            self.infos = {it: {"black_lead": float(self._now.black_lead[0])} for it in self.agents}
        self._take_turn()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> _Observation:
        has_turn = agent == self.possible_agents[self._now.to_move[0]]
        return {
            "observation": self._now.observation[0].transpose(1, 2, 0).copy(),
            "action_mask": (self._now.legal[0] & has_turn).astype(np.int8),
        }

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.batch.game(0))
        return str(self.batch.game(0)) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _take_turn(self) -> None:
        self.agent_selection: str = self.possible_agents[self._now.to_move[0]]
        self.terminations = dict.fromkeys(self.agents, bool(self._now.terminated[0]))
        self.truncations = dict.fromkeys(self.agents, bool(self._now.truncated[0]))


def env(**settings: Any) -> AECEnv[str, _Observation, Any]:
    """A `GoEnv` that refuses calls out of order."""
    return OrderEnforcingWrapper(GoEnv(**settings))
