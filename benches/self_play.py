"""Times `tianyuan.SelfPlay` beside pgx with mctx on one core, with a net that costs nothing.

usage: self_play.py [SECONDS]      after `make python`, with the Python of .tools/venv

Both run Gumbel search with 16 simulations a move, and are shown AlphaGo Zero's planes.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import mctx
import numpy as np
import pgx
import tianyuan

GAMES, SIMULATIONS = 256, 16


def ours(size: int) -> Callable[[], int]:
    # With these settings every move has all its simulations, as the peer's has.
    settings = {"selfplay.decided_value": 1, "selfplay.keep_subtrees": False}
    play = tianyuan.SelfPlay(GAMES, size, simulations=SIMULATIONS, settings=settings, threads=1)
    shape = play.leaves().legal.shape
    logits, value = np.zeros(shape, np.float32), np.zeros(shape[0], np.float32)

    def move() -> int:
        leaves = 0
        for _ in range(2 * (SIMULATIONS + 1)):
            leaves += play.leaves().count
            play.answer(logits, value)
        play.finished()
        # A root's own evaluation is no simulation.
        return leaves * SIMULATIONS // (SIMULATIONS + 1)

    return move


def theirs(size: int) -> Callable[[], int]:
    env = pgx.make("go_9x9" if size == 9 else "go_19x19")  # noqa: PLR2004
    step, key = jax.vmap(env.step), jax.random.key(0)

    def judge(games: Any) -> dict[str, Any]:
        # It reads the planes, so that the compiler cannot leave them out.
        value = games.observation.mean((1, 2, 3)) / 100
        return {"prior_logits": (games.legal_action_mask - 1.0) * 1e9, "value": value}

    def recur(_: None, __: Any, actions: Any, games: Any) -> tuple[Any, Any]:
        after = step(games, actions)
        reward = after.rewards[np.arange(GAMES), games.current_player]
        return mctx.RecurrentFnOutput(
            reward=reward, discount=after.terminated - 1.0, **judge(after)
        ), after

    def search_and_play(games: Any, key: Any) -> tuple[Any, Any]:
        root = mctx.RootFnOutput(embedding=games, **judge(games))
        found = mctx.gumbel_muzero_policy(
            None, key, root, recur, SIMULATIONS, ~games.legal_action_mask
        )
        return step(games, found.action), jax.random.split(key)[0]

    compiled, state = (
        jax.jit(search_and_play),
        (jax.vmap(env.init)(jax.random.split(key, GAMES)), key),
    )

    def move() -> int:
        nonlocal state
        state = compiled(*state)
        state[0].current_player.block_until_ready()
        return GAMES * SIMULATIONS

    return move


def rate(move: Callable[[], int], seconds: float) -> float:
    move()
    start, simulations = time.perf_counter(), move()
    while time.perf_counter() - start < seconds:
        simulations += move()
    return simulations / (time.perf_counter() - start)


if __name__ == "__main__":
    # JAX has started its threads already, and each must be held to the core.
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), {min(os.sched_getaffinity(0))})
    for size in (9, 19):
        own, peer = (
            rate(it(size), float(sys.argv[1]) if sys.argv[1:] else 8) for it in (ours, theirs)
        )
        print(
            f"{size}x{size}: {own:,.0f} simulations a second, {own / peer:.1f}x mctx's {peer:,.0f}"
        )
