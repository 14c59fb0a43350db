"""The Python package's batched environment."""

import dataclasses
import gc
import pickle
import sys

import numpy as np
import pytest
import tianyuan
from tianyuan import BatchEnv, Game, IllegalMoveError

from programs import run

PASS = 9  # On 3×3, where the centre is 4.


def arrays(step):
    return [getattr(step, field.name) for field in dataclasses.fields(step)]


def same(one, other, games=(..., ...)):
    """Whether two steps agree, or else one game of each."""
    pairs = zip(arrays(one), arrays(other), strict=True)
    return all(np.array_equal(a[games[0]], b[games[1]]) for a, b in pairs)


def played(env, steps):
    step = env.reset()
    for _ in range(steps):
        step = env.step(env.sample_actions())
    return step


def test_a_step_has_the_documented_arrays():
    step = BatchEnv(3, size=(4, 2), seed=0).step([1, 4, 8])
    assert [(array.shape, array.dtype.name) for array in arrays(step)] == [
        ((3, 17, 2, 4), "uint8"),
        ((3, 9), "bool"),
        ((3,), "float32"),
        ((3,), "bool"),
        ((3,), "bool"),
        ((3,), "uint8"),
        ((3, 0, 4), "int8"),
        ((3,), "float32"),
        ((3,), "uint64"),
    ]
    assert np.argwhere(step.observation[:, 1]).tolist() == [[0, 0, 1], [1, 1, 0]]
    assert np.argwhere(~step.legal).tolist() == [[0, 1], [1, 4]]
    assert step.to_move.tolist() == [1, 1, 1]


def test_a_step_is_read_only_by_name_so_that_it_can_grow():
    step = BatchEnv(1, 3).reset()
    with pytest.raises(TypeError, match="not iterable"):
        list(step)
    with pytest.raises(TypeError, match="positional"):
        tianyuan.Step(*arrays(step))
    with pytest.raises(dataclasses.FrozenInstanceError):
        step.reward = None


def test_pickles_name_no_private_module():
    step, turn = BatchEnv(1, 3).step([0]), tianyuan.symmetries(3)[5]
    stored = pickle.dumps((step, turn, IllegalMoveError("no", "ko"), Game(3)))
    assert b"tianyuan._" not in stored
    step_again, turn_again, *_ = pickle.loads(stored)
    assert same(step_again, step)
    assert turn_again.actions(1) == turn.actions(1)


@pytest.mark.parametrize(
    ("autoreset", "stones", "still_over"),
    [("next-step", [1, 0], False), ("same-step", [0, 1], False), ("never", [1, 1], True)],
)
def test_the_reward_is_the_last_movers_and_a_game_resets_when_told(autoreset, stones, still_over):
    env = BatchEnv(2, 3, komi=[0.5, 9.5], autoreset=autoreset, ownership=True)
    env.step([4, 4])
    env.step([PASS, PASS])
    last = env.step([PASS, PASS])
    assert (last.reward.tolist(), last.terminated.all()) == ([1, -1], True)
    assert (last.ownership == 1).all()
    after = env.step([0, 0])
    assert [step.observation[0, :2].sum() for step in (last, after)] == stones
    assert after.terminated.all() == still_over


def test_a_game_that_is_cut_off_has_no_reward():
    step = BatchEnv(1, 3, max_moves=1, ownership=True).step([4])
    assert (step.truncated[0], step.terminated[0], step.reward[0]) == (True, False, 0)
    assert step.ownership.sum() == 9


def test_no_array_that_is_still_held_is_overwritten():
    env, kept = BatchEnv(256, 19, seed=1), []
    views = [lambda it: it, lambda it: it[3, 1:], memoryview, lambda it: it.T[::2], np.from_dlpack]
    for view in views * 3:
        held = view(env.step(env.sample_actions()).observation)
        kept.append((held, np.array(held)))
        gc.collect()
        for _ in range(3):
            env.step(env.sample_actions())
    assert all(np.array_equal(held, copy) for held, copy in kept)


def test_the_memory_of_dropped_arrays_is_used_again():
    env = BatchEnv(256, 19)
    held = [env.step(env.sample_actions()).observation.base.base for _ in range(10)]
    assert len({id(view.obj) for view in held}) == 1


def test_out_is_written_in_place():
    env, twin = BatchEnv(4, 5, seed=2), BatchEnv(4, 5, seed=2)
    out = env.reset()
    assert env.step(env.sample_actions(), out=out) is out
    assert same(out, twin.step(twin.sample_actions()))


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ([0, 4], IllegalMoveError, "game 1: action 4 is illegal: the point is occupied by Black"),
        ([10, 0], IllegalMoveError, "game 0: there is no action 10"),
        ([0, -1], IllegalMoveError, "game 1: there is no action -1"),
        ([0, 65536], IllegalMoveError, "game 1: there is no action 65536"),
        ([0.0, 1.0], TypeError, "integers, not float64"),
        ([True, False], TypeError, "integers, not bool"),
        (None, TypeError, "integers"),
        ([0], ValueError, r"shape \(1,\).*\(2,\)"),
        ([[0], [1]], ValueError, r"shape \(2, 1\)"),
    ],
)
def test_bad_actions_are_named_and_change_nothing(actions, error, words):
    env = BatchEnv(2, 3)
    before = env.step([4, 4])
    with pytest.raises(error, match=words):
        env.step(actions)
    assert same(env.observe(), before)


def test_an_illegal_move_says_which_game_and_why_even_in_another_process():
    env = BatchEnv(2, 3)
    env.step([4, 4])
    with pytest.raises(IllegalMoveError) as caught:
        env.step([0, 4])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.game, error.reason) == (1, "occupied")


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", ">i4", "uint64"])
def test_actions_may_be_integers_of_any_kind_and_stride(dtype):
    step = BatchEnv(2, 3).step(np.array([1, 9, 2, 9], dtype)[::2])
    assert np.argwhere(~step.legal).tolist() == [[0, 1], [1, 2]]


def test_a_bad_out_is_named_and_changes_nothing():
    env = BatchEnv(2, 3)
    good, frozen = env.reset(), np.zeros(2, np.float32)
    frozen.flags.writeable = False
    for changes, words in [
        ({"legal": good.legal.astype(np.uint8)}, "out.legal must be a NumPy array of bool"),
        ({"legal": good.legal.T.copy()}, r"out.legal has shape \(10, 2\)"),
        ({"legal": np.asfortranarray(good.legal)}, "out.legal must be .* contiguous"),
        ({"reward": frozen}, "out.reward must be writeable"),
        ({"truncated": good.terminated}, "out.terminated and out.truncated share memory"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            env.step([4, 4], out=dataclasses.replace(good, **changes))
    assert env.observe().legal.all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"games": 0}, "games is 0"),
        ({"games": 10**12}, "limit"),
        ({"size": 26}, "board limit"),
        ({"rules": "klingon"}, "klingon"),
        ({"komi": 7.3}, "game 0: komi"),
        ({"komi": [7.5, float("nan")]}, "game 1: komi"),
        ({"komi": [7.5]}, "komi has 1 values for 2 games"),
        ({"planes": "some"}, "planes is"),
        ({"dtype": "int4"}, "dtype is"),
        ({"autoreset": "soon"}, "autoreset is"),
        ({"max_moves": 20_001}, "move limit"),
        ({"threads": -1}, "threads is -1"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(ValueError, match=words):
        BatchEnv(**{"games": 2} | settings)


@pytest.mark.parametrize("planes", ["alphago-zero", "tactical"])
def test_every_format_has_the_planes_of_the_single_game(planes):
    envs = [
        BatchEnv(3, (9, 8), planes=planes, dtype=dtype, seed=3)
        for dtype in ("uint8", "float32", "bits")
    ]
    as_bytes, as_floats, as_bits = (played(env, 50).observation for env in envs)
    assert np.array_equal(as_bytes, as_floats)
    assert np.array_equal(as_bytes, tianyuan.unpack_bits(as_bits, (9, 8)))
    assert np.array_equal(as_bytes[2], envs[0].game(2).observation(planes))
    assert BatchEnv(3, 9, planes=None).reset().observation.size == 0


def test_some_games_start_again_and_a_bad_one_stops_them_all():
    env = BatchEnv(3, 3)
    before = env.step([4, 4, 4])
    with pytest.raises(IndexError, match="no game 3"):
        env.reset([0, 3])
    with pytest.raises(ValueError, match="game 1: the game is on 4x4"):
        env.reset([0, 1], start=[Game(3), Game(4)])
    assert same(env.observe(), before)
    assert env.reset([1]).legal[:, 4].tolist() == [False, True, False]
    assert env.reset(np.array([False, False, True])).legal[:, 4].tolist() == [False, True, True]


def test_games_start_from_an_sgf_with_its_ko_and_its_komi():
    ko = Game.from_sgf("(;SZ[4:3]KM[0.5]AB[ba][ab][bc]AW[ca][bb][db][cc];B[cb])")
    env = BatchEnv(2, (4, 3))
    step = env.reset([1], start=ko)
    assert (step.legal[:, 5].tolist(), step.to_move.tolist()) == ([True, False], [0, 1])
    assert env.komi.tolist() == [7.5, 0.5]
    env.step([0, 12])
    assert same(env.reset(), step)


def test_a_saved_or_copied_game_goes_on_as_it_would_have():
    env, other = BatchEnv(3, 4, komi=[1, 2, 3], seed=4), BatchEnv(1, 4)
    played(env, 9)
    other.restore(0, env.save(0))
    env.copy(0, 2)
    for _ in range(20):
        actions = env.sample_actions()
        actions[2] = actions[0]
        step, alone = env.step(actions), other.step(actions[:1])
        assert same(step, step, games=(0, 2))
        assert same(step, alone, games=(0, 0))
    assert (env.komi[2], other.komi[0]) == (1, 1)
    with pytest.raises(ValueError, match="game 0: the game has chinese rules"):
        BatchEnv(1, 4, "japanese").restore(0, env.save(0))


@pytest.mark.parametrize(("size", "count"), [((5, 5), 8), ((5, 3), 4)])
def test_a_turned_game_shows_the_turned_planes_and_mask(size, count):
    symmetries = tianyuan.symmetries(size)
    env = BatchEnv(count, size, seed=5)
    for _ in range(40):
        action = env.sample_actions()[0]
        step = env.step([symmetry.actions(action) for symmetry in symmetries])
        for symmetry, planes, legal in zip(symmetries, step.observation, step.legal, strict=True):
            assert np.array_equal(symmetry.board(step.observation[0]), planes)
            assert np.array_equal(symmetry.inverse.policy(legal), step.legal[0])
    assert len({int(symmetry.actions(1)) for symmetry in symmetries}) == count


def test_the_seed_alone_decides_the_games():
    one, two, other = (
        played(BatchEnv(300, 5, seed=seed, threads=threads), 60)
        for seed, threads in [(6, 1), (6, 2), (7, 1)]
    )
    assert same(one, two)
    assert not same(one, other)


FORKING = """
import multiprocessing, sys, tianyuan
env = tianyuan.BatchEnv(512, 5, threads=2)
def play():
    for _ in range(3):
        env.step(env.sample_actions())
play()
child = multiprocessing.get_context("fork").Process(target=play, daemon=True)
child.start()
child.join(30)
print(child.exitcode)
"""


def test_a_forked_child_can_step_a_batch_whose_threads_stayed_behind():
    # In a Python of its own, since gRPC's threads in this one can abort a fork.
    assert run(sys.executable, "-c", FORKING).stdout == "0\n"
