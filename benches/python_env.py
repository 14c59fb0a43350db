"""Times the Python environment beside OpenSpiel, with planes, and on one thread and two.

usage: python_env.py [ROUNDS]      needs `pip install ./training open_spiel`

The contenders take turns, and each keeps its best round, because shared machines change speed.
"""

import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pyspiel
import tianyuan
from open_spiel.python.observation import make_observation

Work = Callable[[], int]


def ours(size: int, threads: int) -> Work:
    env = tianyuan.BatchEnv(1024, size=size, rules="chinese", seed=0, threads=threads)

    def whole_games() -> int:
        step, rounds = env.reset(), 2 * size * size
        for _ in range(rounds):
            step = env.step(env.sample_actions())
        return rounds * len(step.observation)

    return whole_games


def in_two_python_threads(size: int) -> Work:
    pool, works = ThreadPoolExecutor(2), [ours(size, 1), ours(size, 1)]
    return lambda: sum(pool.map(lambda work: work(), works))


def open_spiel(size: int) -> Work:
    game = pyspiel.load_game("go", {"board_size": size})
    planes = make_observation(game)

    def whole_games() -> int:
        steps = 0
        for _ in range(50):
            state = game.new_initial_state()
            while not state.is_terminal():
                planes.set_from(state, state.current_player())
                state.apply_action(random.choice(state.legal_actions()))
                steps += 1
        return steps

    return whole_games


def rate(work: Work) -> float:
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


def main(rounds: int) -> None:
    for size in (9, 19):
        works = [open_spiel(size), ours(size, 1), ours(size, 2), in_two_python_threads(size)]
        rates = [[rate(work) for work in works] for _ in range(rounds)]
        peer, one, two, apart = map(max, zip(*rates, strict=True))
        print(f"{size}x{size}, steps a second with planes")
        print(f"{peer:12,.0f}  OpenSpiel")
        print(f"{one:12,.0f}  one thread, {one / peer:.1f}x OpenSpiel")
        print(f"{two:12,.0f}  threads=2, {two / one:.2f}x one")
        print(f"{apart:12,.0f}  two Python threads with a batch each, {apart / one:.2f}x one")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 7)
