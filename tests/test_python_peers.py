"""Random games, held to OpenSpiel's masks and pgx's winners."""

import re

import numpy as np
import pyspiel
import pytest
from tianyuan import BatchEnv

pytestmark = pytest.mark.release

STEPS, GAMES = 1_000_000, 128
SIGNS = {"X": 1, "O": -1, "+": 0}


def board(state):
    """OpenSpiel's drawing, without the line on whose turn it is."""
    return str(state).partition("\n")[2]


class PeerGame:
    """A game in OpenSpiel, whose masks know only simple ko, with the positions that it has had."""

    def __init__(self, rules):
        self.state, self.passing = rules.new_initial_state(), rules.num_distinct_actions() - 1
        self.seen = {board(self.state)}

    def brings_back_a_position(self, action):
        return action != self.passing and board(self.state.child(action)) in self.seen

    def play(self, action):
        self.state.apply_action(action)
        position = board(self.state)
        assert action == self.passing or position not in self.seen
        self.seen.add(position)

    def stones(self):
        rows = re.findall(r"^ ?\d+ (\S+)", board(self.state), re.MULTILINE)
        return [SIGNS[mark] for mark in "".join(rows)]


def pgx_rewards(size, boards):
    """Black's reward after two passes on each board.

    pgx is handed OpenSpiel's last position, since its own step takes time quadratic in the points.
    """
    import jax  # noqa: PLC0415 - it takes seconds to import, and starts threads
    from pgx._src.games.go import Game  # noqa: PLC0415

    rules = Game(size, komi=7.5)

    def reward(stones):
        return rules.rewards(rules.init()._replace(board=stones, consecutive_pass_count=2))[0]

    return jax.jit(jax.vmap(reward))(np.array(boards, np.int32)).tolist()


@pytest.mark.parametrize("size", [9, 19])
def test_a_million_steps_agree_with_openspiel_and_pgx(size):
    env = BatchEnv(GAMES, size, "chinese", planes=None, autoreset="same-step", seed=size)
    peer = pyspiel.load_game("go", {"board_size": size})
    games, step = [PeerGame(peer) for _ in range(GAMES)], env.reset()
    counted, rewards, superkos = [], [], 0
    for _ in range(-(-STEPS // GAMES)):
        theirs = np.array([bytearray(it.state.legal_actions_mask()) for it in games], bool)
        assert not (step.legal & ~theirs).any()
        for game, action in np.argwhere(theirs & ~step.legal):
            assert games[game].brings_back_a_position(action)
            superkos += 1
        actions = env.sample_actions()
        step = env.step(actions)
        for game, action in zip(games, actions.tolist(), strict=True):
            game.play(action)
        for game in np.flatnonzero(step.terminated):
            assert games[game].state.is_terminal()
            counted.append(games[game].stones())
            rewards.append(step.reward[game] * (1 if games[game].state.move_number() % 2 else -1))
        for game in np.flatnonzero(step.terminated | step.truncated):
            games[game] = PeerGame(peer)
    print(f"{superkos} moves forbidden by superko, {len(counted)} games counted")
    assert superkos
    assert set(rewards) == {1, -1}
    assert pgx_rewards(size, counted) == rewards
