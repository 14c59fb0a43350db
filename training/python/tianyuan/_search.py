"""Our tree search, on the games of a `BatchEnv`."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tianyuan import _arguments, _core
from tianyuan._env import BatchEnv
from tianyuan._player import AnyPlayer, as_player, entrant

MCTX: Mapping[str, Any] = MappingProxyType(
    {"halving": "paper", "interior": "gumbel", "rescale": True, "c_scale": 0.1, "pruning": False}
)
"""The constants with which Gumbel search is that of mctx's `gumbel_muzero_policy`."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Found:
    """What a search has found. The first axis of each array is the game."""

    action: NDArray[np.int64]
    """The move to play. It is the pass in a game that is over."""
    policy: NDArray[np.float32]
    """`[game, action]`, the target to train on: Gumbel search's improved policy, or PUCT's
    visits."""
    visits: NDArray[np.int64]
    """`[game, action]`."""
    value: NDArray[np.float32]
    """The mean over the search, for the side to move, from −1 to 1."""
    action_values: NDArray[np.float32]
    """`[game, action]`: the same for each move. One that had no visit has the net's value of the
    root."""


def search(  # noqa: PLR0913
    env: BatchEnv,
    evaluate: AnyPlayer,
    simulations: int = 64,
    kind: Literal["gumbel", "puct"] = "gumbel",
    *,
    games: ArrayLike | None = None,
    candidates: int = 16,
    noise: bool | ArrayLike | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **constants: Any,
) -> Found:
    """Searches each game of `env`, and changes none. A game is won as `env` counts it.

    Args:
        env: The games.
        evaluate: A function, which is shown `env`'s planes in batches of half its games, or a
            model.
        simulations: The visits below each root.
        kind: Gumbel search with sequential halving, or AlphaZero's PUCT.
        games: The places of the games to search, or a mask. The default is all.
        candidates: The most moves that Gumbel search samples at a root.
        noise: Whether a root has noise. By default Gumbel search has, and PUCT has no Dirichlet
            noise. An array `[game, action]` is Gumbel search's noise itself.
        seed: Seeds the noise.
        threads: How many search. The default is one for each core.
        constants: Those of a run's `[search]`, such as `c_puct=1.5`, or `**tianyuan.MCTX`.

    White has passed with Black ahead, so even a net that knows nothing passes too:

        >>> import numpy as np
        >>> env = BatchEnv(1, size=3, komi=0.5)
        >>> _ = env.step([4]), env.step([9])
        >>> search(env, lambda _, legal: (0 * legal, np.zeros(len(legal)))).action.tolist()
        [9]
    """
    player = entrant(as_player(evaluate), 1, env.planes, env.dtype)
    settings = {
        "is_gumbel": _arguments.is_gumbel(kind),
        "threads": _arguments.thread_count(threads),
    }
    settings |= {
        "simulations": _arguments.within("simulations", simulations, 0, _arguments.MOST_VISITS),
        "candidates": _arguments.within("candidates", candidates, 2, 1000),
    }
    return run_search(env, player, games, noise=noise, seed=seed, constants=constants, **settings)


def run_search(  # noqa: PLR0913
    env: BatchEnv,
    player: _core.Entrant,
    games: ArrayLike | None,
    *,
    noise: bool | ArrayLike | None,
    seed: int | None,
    constants: Mapping[str, Any],
    **settings: Any,
) -> Found:
    places, given = env._places(games), None
    shape = (len(places), env.num_actions)
    if noise is not None and np.ndim(noise) > 0:
        given = np.asarray(noise, np.float32)
        if given.shape != shape or not np.isfinite(given).all() or not settings["is_gumbel"]:
            raise ValueError(
                f"noise must be a bool, or for Gumbel search finite numbers of shape {shape}"
            )
    elif noise is not None and not noise:
        given = np.zeros(shape, np.float32)
    # Our models have only ever seen pruned games, and a function may not know the lead.
    usual = {} if player.is_model else {"pruning": False, "score_weight": 0}
    seeds = np.random.default_rng(_arguments.seed_or_random(seed)).integers(
        1 << 63, size=len(places)
    )
    settings |= {
        "noise": given,
        "draws_noise": noise is not None and given is None,
        "seeds": seeds.tolist(),
    }
    settings["constants"] = _arguments.as_json({"policy_temperature": 1, **usual, **constants})
    action, policy, visits, value, values = _core.search(env._batch, places, player, settings)
    return Found(action=action, policy=policy, visits=visits, value=value, action_values=values)
