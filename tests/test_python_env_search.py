"""What the environment has for a search of one's own."""

import pickle

import numpy as np
import pytest
from tianyuan import BatchEnv, Game, IllegalMoveError


def stones(env):
    return [len(env.game(game).moves) for game in range(len(env))]


def test_some_games_step_and_the_others_stay_even_if_they_are_over():
    env = BatchEnv(4, 3)
    env.step([9, 9], games=[2, 0])
    assert env.step([9], games=[False, False, True, False]).terminated.tolist() == [0, 0, 1, 0]
    assert env.step([4], games=[3]).terminated[2]
    env.step([], games=[])
    for actions, games, error in [
        ([0, 4], [1, 3], IllegalMoveError),
        ([0, 1], [1, 1], ValueError),
        ([0], [4], IndexError),
    ]:
        with pytest.raises(error, match=f"game {games[-1]}"):
            env.step(actions, games=games)
    assert stones(env) == [1, 0, 2, 1]
    assert not env.step([0], games=[2]).terminated.any()


def test_a_step_of_some_games_is_the_same_on_many_threads():
    envs = [BatchEnv(600, 5, threads=threads, seed=0) for threads in (1, 3)]
    for turn in range(60):
        games = np.arange(600) % 7 != turn % 7
        one, three = (env.step(env.sample_actions()[games], games=games) for env in envs)
        assert np.array_equal(one.hash, three.hash)


def test_arrays_of_places_are_copied_at_once_and_restored_whole_or_not_at_all():
    env = BatchEnv(4, 3, komi=[0, 1, 2, 3])
    hashes, saved = env.step([0, 1, 2, 3]).hash, env.save(np.arange(4))
    env.copy([1, 0, 0], np.array([0, 1, 2]))
    assert np.array_equal(env.observe().hash, hashes[[1, 0, 0, 3]])
    env.copy(3, [0, 2])
    assert env.komi.tolist() == [3, 0, 3, 3]
    with pytest.raises(ValueError, match="game 1: the game is on 4x4"):
        env.restore([0, 1], [saved[2], BatchEnv(1, 4).save(0)])
    assert env.komi.tolist() == [3, 0, 3, 3]
    env.restore(np.arange(4)[::-1], saved)
    assert np.array_equal(env.observe().hash, hashes[::-1])


def test_the_hash_is_of_the_stones_and_the_side_to_move():
    env, seen = BatchEnv(200, 3, autoreset="same-step", seed=0), {}
    for _ in range(60):
        step = env.step(env.sample_actions())
        for planes, hashed in zip(step.observation[:, [0, 1, 16]], step.hash, strict=True):
            assert seen.setdefault(planes.tobytes(), hashed) == hashed
    assert len(set(seen.values())) == len(seen) > 2000


@pytest.mark.parametrize(("counts", "rewards"), [(False, [0, 0]), (True, [1, -1])])
def test_a_game_that_is_cut_off_is_counted(counts, rewards):
    step = BatchEnv(2, 3, komi=[0.5, 10], max_moves=1, count_truncated=counts).step([4, 4])
    assert (step.black_lead.tolist(), step.reward.tolist()) == ([8.5, -1], rewards)


@pytest.mark.parametrize("rules", ["japanese", "ing", "koSITUATIONALscoreTERRITORYtaxNONEsui1"])
def test_a_pickled_environment_goes_on_as_the_first_does(rules):
    env = BatchEnv(
        6, (4, 3), rules, komi=range(6), max_moves=15, planes="trainer", dtype="float32", seed=1
    )
    env.reset([1, 2], start=Game.from_position(".XO. / X.XO / .XO.", to_move="white", rules=rules))
    for _ in range(15):
        env.step(env.sample_actions())
    stored = pickle.dumps(env)
    assert b"tianyuan._" not in stored
    twin = pickle.loads(stored)
    for _ in range(60):
        ours, theirs = (it.step(it.sample_actions()) for it in (env, twin))
        for name in ("observation", "legal", "reward", "truncated", "black_lead"):
            assert np.array_equal(getattr(ours, name), getattr(theirs, name)), name


def test_the_trainers_planes_are_those_of_the_single_game():
    env = BatchEnv(3, 5, komi=[7.5, -3, 100], planes="trainer", seed=0)
    for _ in range(7):
        step = env.step(env.sample_actions())
    assert step.observation[:, [0, 13, 14], 0, 0].tolist() == [
        [16, 15, 0],
        [16, 0, 6],
        [16, 127, 0],
    ]
    assert np.array_equal(
        step.observation, [env.game(it).observation("trainer") for it in range(3)]
    )
