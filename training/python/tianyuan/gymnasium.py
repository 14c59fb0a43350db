"""Go for Gymnasium. The agent plays one side, and gets 1 for a win and −1 for a loss.

Importing this registers `tianyuan/Go-v0` for `make` and `make_vec`. They take these arguments, and
pass the others to `BatchEnv`.

- `opponent` is `"random"`, a model such as `"built-in@8"`, a function as `tianyuan.search` takes
  it, or a `Player`. Without visits of its own, it samples its net's policy. A game that `max_moves`
  cuts off is counted as it stands, and is both terminated and truncated. With None, the agent plays
  both sides, and each reward is for the side that just moved.
- `color` is the agent's: `"black"`, `"white"`, or `"random"` for each game.

`info` has `action_mask`, as int8, `to_move` and `black_lead`. `action_space.sample()` keeps to that
mask, except inside Gymnasium's own `sync` and `async` vectors, where it must be given the masks.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tianyuan import BatchEnv, Step
from tianyuan._opponent import Opponent
from tianyuan._player import AnyPlayer

__all__ = ["GoEnv", "GoVectorEnv"]

_Array = NDArray[Any]
_Info = dict[str, Any]
_MOST_IN_TRAINER_PLANES = 127


class _LegalAction(spaces.Discrete):
    legal: _Array | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is None and probability is None and self.legal is not None:
            mask = self.legal.astype(np.int8)
        return super().sample(mask, probability)


class _LegalActions(spaces.MultiDiscrete):
    legal: _Array | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is None and probability is None and self.legal is not None:
            return (self.legal * (1 + self.np_random.random(self.legal.shape))).argmax(1)
        return super().sample(mask, probability)


def _observation_space(batch: BatchEnv) -> spaces.Box:
    dtype = batch.observe().observation.dtype
    high = np.iinfo(np.uint64).max if dtype == np.uint64 else 1
    high = _MOST_IN_TRAINER_PLANES if batch.planes == "trainer" else high
    return spaces.Box(0, high, batch.observation_shape, dtype.type)


def _info(step: Step) -> _Info:
    info: _Info = {"action_mask": step.legal.view(np.int8), "to_move": step.to_move}
    info["black_lead"] = step.black_lead
    return info | ({"ownership": step.ownership} if step.ownership.size else {})


def _games(
    count: int, opponent: AnyPlayer | None, color: str, settings: dict[str, Any]
) -> tuple[BatchEnv, Opponent | None]:
    settings.setdefault("count_truncated", opponent is not None)
    batch = BatchEnv(count, **settings)
    return batch, None if opponent is None else Opponent(batch, opponent, color)


def _check_render_mode(mode: str | None) -> str | None:
    if mode not in {None, "ansi"}:
        raise ValueError(f"render_mode is {mode!r}, not 'ansi' or None")
    return mode


class GoVectorEnv(VectorEnv[_Array, _Array, _Array]):
    """Many games. `reset` takes the options `reset_mask`, `start` and `komi`.

    Gymnasium makes one by its name:

        >>> envs = gymnasium.make_vec("tianyuan/Go-v0", 4, size=9)
        >>> observations, info = envs.reset(seed=0)
        >>> observations.shape, info["action_mask"].shape
        ((4, 17, 9, 9), (4, 82))
    """

    batch: BatchEnv
    """What holds the games."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponent: AnyPlayer | None = "random",
        color: str = "black",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._mode = AutoresetMode(autoreset_mode)
        waits = self._mode != AutoresetMode.NEXT_STEP
        settings["autoreset"] = "never" if waits else "next-step"
        self.batch, self._opponent = _games(num_envs, opponent, color, settings)
        self._restarts = np.zeros(num_envs, np.bool_)
        self.metadata = {"autoreset_mode": self._mode, "render_modes": ["ansi"]}
        self.num_envs, self.render_mode = num_envs, _check_render_mode(render_mode)
        self.single_observation_space = _observation_space(self.batch)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.single_action_space = spaces.Discrete(self.batch.num_actions)
        self.action_space = self._actions = _LegalActions([self.batch.num_actions] * num_envs)

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        super().reset(seed=seed)
        given = dict(options or {})
        games = given.pop("reset_mask", None)
        step = self._reply(self.batch.reset(games, seed=seed, **given), self.batch._places(games))
        return step.observation, self._info(step)

    def step(self, actions: _Array) -> tuple[_Array, _Array, _Array, _Array, _Info]:
        step = shown = self._reply(self.batch.step(actions), self._restarts)
        ended, final = step.terminated | step.truncated, {}
        if self._mode == AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None, object)
            for game in np.flatnonzero(ended):
                last[game] = step.observation[game].copy()
            final = {"final_obs": last, "final_info": self._info(step, ended)}
            final |= {f"_{key}": ended.copy() for key in final}
            shown = self._reply(self.batch.reset(ended), ended)
        info = self._info(shown) | final
        return shown.observation, step.reward, step.terminated, step.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """`[game, action]`: whether it is legal now."""
        return self.batch.observe().legal

    def render(self) -> tuple[Any, ...] | None:
        boards = (str(self.batch.game(game)) for game in range(self.num_envs))
        return tuple(boards) if self.render_mode else None

    def _reply(self, step: Step, new_games: list[int] | NDArray[np.bool_]) -> Step:
        if self._opponent is not None:
            self._opponent.new_games(new_games, self.np_random)
            step = self._opponent.reply(step, self.np_random)
            self._restarts = step.terminated & (self._mode == AutoresetMode.NEXT_STEP)
        return step

    def _info(self, step: Step, games: _Array | None = None) -> _Info:
        self._actions.legal, info = step.legal, _info(step)
        present = np.ones(self.num_envs, np.bool_) if games is None else games
        if games is not None:
            # As in Gymnasium's own, the other games' entries are zero.
            info = {key: (values.T * games).T for key, values in info.items()}
        return info | {f"_{key}": present.copy() for key in info}


class GoEnv(gymnasium.Env[_Array, Any]):
    """One game. `reset` takes the options `start` and `komi`."""

    batch: BatchEnv
    """What holds the game."""

    metadata = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        *,
        opponent: AnyPlayer | None = "random",
        color: str = "black",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.batch, self._opponent = _games(1, opponent, color, settings | {"autoreset": "never"})
        self.render_mode = _check_render_mode(render_mode)
        self.observation_space = _observation_space(self.batch)
        self.action_space = self._actions = _LegalAction(self.batch.num_actions)

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        super().reset(seed=seed)
        step = self.batch.reset(seed=seed, **(options or {}))
        if self._opponent is not None:
            self._opponent.new_games([0], self.np_random)
            step = self._opponent.reply(step, self.np_random)
        return step.observation[0], self._info(step)

    def step(self, action: Any) -> tuple[_Array, float, bool, bool, _Info]:
        step = self.batch.step([action])
        if self._opponent is not None:
            step = self._opponent.reply(step, self.np_random)
        flags = bool(step.terminated[0]), bool(step.truncated[0])
        return step.observation[0], float(step.reward[0]), *flags, self._info(step)

    def action_masks(self) -> NDArray[np.bool_]:
        """`[action]`: whether it is legal now. It is what sb3-contrib's `MaskablePPO` asks for."""
        legal: NDArray[np.bool_] = self.batch.observe().legal[0]
        return legal

    def render(self) -> Any:
        return str(self.batch.game(0)) if self.render_mode else None

    def _info(self, step: Step) -> _Info:
        self._actions.legal = step.legal[0]
        return {key: values[0] for key, values in _info(step).items()}


gymnasium.register(
    "tianyuan/Go-v0", f"{__name__}:GoEnv", vector_entry_point=f"{__name__}:GoVectorEnv"
)
