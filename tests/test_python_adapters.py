"""The adapters, held to Gymnasium's and PettingZoo's own checks."""

import gymnasium
import numpy as np
import pytest
import tianyuan.gymnasium
import tianyuan.pettingzoo
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, render_test, seed_test

NAME = "tianyuan/Go-v0"


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_gymnasiums_checker_passes(dtype):
    check_env(gymnasium.make(NAME, size=5, dtype=dtype).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_env_does_what_gymnasiums_own_makes_of_single_games(mode):
    settings = {"size": 3, "komi": 0.5, "max_moves": 8}
    ours = gymnasium.make_vec(NAME, 4, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(NAME, 4, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, tianyuan.gymnasium.GoVectorEnv)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1))
    ours.action_space.seed(1)
    endings = np.zeros(2, int)
    for _ in range(300):
        actions = ours.action_space.sample()
        (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(np.array_equal(a, b) for a, b in zip(got, expected, strict=True))
        assert data_equivalence(info, their_info)
        endings += np.sum(got[2:], axis=1)
        if mode == AutoresetMode.DISABLED and (ended := got[2] | got[3]).any():
            firsts = [env.reset(options={"reset_mask": ended})[0] for env in (ours, theirs)]
            assert np.array_equal(*firsts)
    assert endings.all()


def test_gymnasiums_own_spaces_take_the_mask():
    envs = gymnasium.make_vec(NAME, 2, "sync", size=2)
    _, info = envs.reset(seed=0)
    for _ in range(50):
        actions = envs.action_space.sample(tuple(info["action_mask"]))
        assert info["action_mask"][[0, 1], actions].all()
        *_, info = envs.step(actions)


def test_gymnasiums_wrappers_take_the_vector_env():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(NAME, 2, size=3))
    envs.reset()
    envs.step(np.array([9, 4]))
    episode = envs.step(np.array([9, 9]))[4]["episode"]
    assert (episode["r"][0], episode["l"][0]) == (1, 2)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_checks_pass():
    def make(**settings):
        return tianyuan.pettingzoo.env(size=5, **settings)

    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=100)
    render_test(make)


def test_each_pettingzoo_agent_gets_its_own_reward():
    env, actions, rewards = tianyuan.pettingzoo.env(size=3, komi=0.5), iter([4, 9, 9]), {}
    env.reset()
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, _ = env.last()
        env.step(None if terminated else next(actions))
    assert rewards == {"black_0": 1, "white_0": -1}
