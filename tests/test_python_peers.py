"""Random games, held to OpenSpiel's masks and pgx's winners."""

import numpy as np
import pyspiel
import pytest
from tianyuan import BatchEnv

pytestmark = pytest.mark.release

STEPS, GAMES = 1_000_000, 128


def board(state):
    return str(state).partition("\n")[2]


def brings_back_a_position(state, action):
    """Judged by OpenSpiel alone."""
    earlier, seen = state.get_game().new_initial_state(), set()
    for move in state.history():
        seen.add(board(earlier))
        earlier.apply_action(move)
    return board(state.child(action)) in seen


def pgx_rewards(size, games):
    """Black's reward in each of some games, given by their actions."""
    import jax  # noqa: PLC0415 - it takes seconds to import, and starts threads
    from pgx._src.games.go import Game  # noqa: PLC0415

    rules = Game(size, komi=7.5)

    def play(actions):
        state = jax.lax.while_loop(
            lambda state: ~rules.is_terminal(state),
            lambda state: rules.step(state, actions[state.step_count]),
            rules.init(),
        )
        return rules.rewards(state)[0]

    padded = np.array([actions + [0] * (2 * size * size - len(actions)) for actions in games])
    return jax.lax.map(play, padded).tolist()


@pytest.mark.parametrize("size", [9, 19])
def test_a_million_steps_agree_with_openspiel_and_pgx(size):
    env = BatchEnv(GAMES, size, "chinese", planes=None, autoreset="same-step", seed=size)
    peer = pyspiel.load_game("go", {"board_size": size})
    states, step = [peer.new_initial_state() for _ in range(GAMES)], env.reset()
    counted, rewards, superkos = [], [], 0
    for _ in range(-(-STEPS // GAMES)):
        theirs = np.array([bytearray(state.legal_actions_mask()) for state in states], bool)
        assert not (step.legal & ~theirs).any()
        for game, action in np.argwhere(theirs & ~step.legal):
            assert brings_back_a_position(states[game], action)
            superkos += 1
        actions = env.sample_actions()
        step = env.step(actions)
        for state, action in zip(states, actions.tolist(), strict=True):
            state.apply_action(action)
        for game in np.flatnonzero(step.terminated):
            counted.append(states[game].history())
            rewards.append(step.reward[game] * (1 if len(counted[-1]) % 2 else -1))
        for game in np.flatnonzero(step.terminated | step.truncated):
            states[game] = peer.new_initial_state()
    print(f"{superkos} moves forbidden by superko, {len(counted)} games counted")
    assert superkos
    assert set(rewards) == {1, -1}
    assert pgx_rewards(size, counted) == rewards
