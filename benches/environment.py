"""Times the simulator and the Python environment beside OpenSpiel, and on one thread and two.

usage: environment.py [ROUNDS]      after `make build python`, with the Python of .tools/venv

The contenders take turns. A ratio is the median of the rounds' own, since machines change speed.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pyspiel
import tianyuan
from open_spiel.python.observation import make_observation

TIANYUAN = Path(__file__).resolve().parent.parent / "target" / "release" / "tianyuan"
SECONDS = 0.4

Rate = Callable[[], float]


def timed(whole_games: Callable[[], int]) -> Rate:
    def rate() -> float:
        start, steps = time.perf_counter(), 0
        while time.perf_counter() - start < SECONDS:
            steps += whole_games()
        return steps / (time.perf_counter() - start)

    return rate


def in_rust(size: int) -> Rate:
    command = [str(TIANYUAN), "bench", f"--size={size}", f"--seconds={SECONDS}", "--json"]
    return lambda: float(json.loads(subprocess.check_output(command))["steps_per_second"])


def in_python(size: int, threads: int) -> Rate:
    env = tianyuan.BatchEnv(1024, size=size, rules="chinese", seed=0, threads=threads)

    def whole_games() -> int:
        step, rounds = env.reset(), 2 * size * size
        for _ in range(rounds):
            step = env.step(env.sample_actions())
        return rounds * len(step.observation)

    return timed(whole_games)


def open_spiel(size: int, with_planes: bool) -> Rate:
    game = pyspiel.load_game("go", {"board_size": size})
    planes = make_observation(game)

    def whole_game() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            if with_planes:
                planes.set_from(state, state.current_player())
            state.apply_action(random.choice(state.legal_actions()))
        return len(state.history())

    return timed(whole_game)


def main(count: int) -> None:
    for size in (9, 19):
        # Each with the place of the one that it is held against.
        contenders = [
            ("OpenSpiel", open_spiel(size, with_planes=False), 0),
            ("tianyuan bench", in_rust(size), 0),
            ("OpenSpiel with planes", open_spiel(size, with_planes=True), 2),
            ("BatchEnv with planes", in_python(size, 1), 2),
            ("BatchEnv on two threads", in_python(size, 2), 3),
        ]
        rounds = [[rate() for _, rate, _ in contenders] for _ in range(count)]
        print(f"{size}x{size}, steps a second")
        for place, (name, _, peer) in enumerate(contenders):
            ratio = median(rates[place] / rates[peer] for rates in rounds)
            beside = f", {ratio:.2f}x {contenders[peer][0]}" if peer != place else ""
            print(f"{median(rates[place] for rates in rounds):12,.0f}  {name}{beside}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 9)
