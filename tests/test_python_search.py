"""`tianyuan.search`, held to what the environment does and to mctx."""

import threading

import numpy as np
import pytest
import tianyuan
from tianyuan import BatchEnv, Game, search

from nets import arbitrary, blank, counter


def in_play(games, size, moves, **settings):
    """Random games in which nobody has passed."""
    env, rng = BatchEnv(games, size, autoreset="never", **settings), np.random.default_rng(0)
    step = env.reset()
    for _ in range(moves):
        step = env.step((step.legal * (rng.random(step.legal.shape) + 1))[:, :-1].argmax(1))
    return env


@pytest.mark.parametrize("kind", ["gumbel", "puct"])
def test_it_captures_and_keeps_to_legal_moves_and_changes_no_game(kind):
    env = BatchEnv(3, 4, komi=0.5)
    before = env.reset(start=Game.from_position("XOO. / .XX. / .... / ....", komi=0.5))
    found = search(env, counter, 200, kind, seed=0)
    assert found.action.tolist() == [3, 3, 3]
    assert np.allclose(found.policy.sum(1), 1)
    assert not (found.policy + found.visits)[~before.legal].any()
    assert (found.action_values[:, 3] > 0).all()
    assert (found.visits.sum(1) > 180).all()
    assert np.array_equal(env.observe().hash, before.hash)


def test_a_game_is_won_as_the_environment_counts_it():
    # White's stone is dead for certain, but it is still there, and Black needs its two points.
    start = Game.from_position("O.X.X / XXXXX", to_move="white", komi=8.5)
    start.play("pass")
    env = BatchEnv(1, (5, 2), autoreset="never")
    env.reset(start=start)
    found = search(env, blank, 64, seed=0)
    assert (found.action[0], found.action_values[0, 10]) == (1, env.step([10]).reward[0]) == (1, -1)
    over = search(env, blank)
    assert (over.action[0], over.policy[0, 10], over.visits.sum()) == (10, 1, 0)


@pytest.mark.parametrize(
    ("planes", "dtype"), [("tactical", "float32"), ("trainer", "uint8"), (None, "uint8")]
)
def test_the_function_sees_the_environments_own_arrays_in_one_buffer_on_this_thread(planes, dtype):
    env, calls = in_play(6, (5, 4), 7, planes=planes, dtype=dtype), []

    def evaluate(observation, legal):
        calls.append(
            (observation.copy(), legal.copy(), observation.ctypes.data, threading.get_ident())
        )
        return blank(observation, legal)

    search(env, evaluate, 8, threads=2)
    observations, masks, places, threads = zip(*calls, strict=True)
    assert np.array_equal(np.concatenate(observations[:2]), env.observe().observation)
    assert np.array_equal(np.concatenate(masks[:2]), env.observe().legal)
    assert {(it.shape, it.dtype.name) for it in observations} == {
        ((3, *env.observation_shape), dtype)
    }
    assert (len(set(places)), set(threads)) == (1, {threading.get_ident()})


def test_the_seed_decides_the_search_on_any_threads_and_some_games_can_be_searched_alone():
    env = in_play(7, 5, 6)
    one, three, other = (
        search(env, arbitrary, 12, seed=seed, threads=threads)
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert np.array_equal(one.policy, three.policy)
    assert not np.array_equal(one.policy, other.policy)
    every, some = (search(env, arbitrary, 12, "puct", games=games) for games in (None, [5, 2]))
    assert np.array_equal(every.visits[[5, 2]], some.visits)


def test_a_model_captures_dead_stones_before_it_passes():
    env = BatchEnv(1, (9, 4))
    env.reset(start=Game.from_position(".X.XXO.O. / XXXXXOOOO / .O.XOOO.O / XXXXO.OOO", komi=0.5))
    assert search(env, "built-in", 16, seed=0).action[0] in {18, 20}


@pytest.mark.parametrize(
    ("outputs", "error", "words"),
    [
        (lambda logits, _: logits, TypeError, r"must return \(logits, value\)"),
        (
            lambda logits, value: (logits[:, :-1], value),
            ValueError,
            r"logits has the shape \(1, 9\)",
        ),
        (lambda logits, value: (logits * np.nan, value), ValueError, "row 0 .* logit is NaN"),
        (lambda logits, value: (logits, value + 3), ValueError, "the value is 3"),
        (lambda logits, value: (logits, value, value + np.inf), ValueError, "the lead is inf"),
        (lambda *_: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_bad_answer_is_named(outputs, error, words):
    with pytest.raises(error, match=words):
        search(BatchEnv(2, 3), lambda *arrays: outputs(*blank(*arrays)))


def test_a_net_may_mask_moves_by_infinities():
    def only_the_corner(_, legal):
        return np.where(np.arange(10) == 0, 0, -np.inf) * np.ones(legal.shape), np.zeros(
            (len(legal), 1)
        )

    found = search(BatchEnv(2, 3), only_the_corner, 16, "puct", fpu_reduction=2)
    assert found.visits[:, 0].tolist() == [16, 16]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": "best"}, "kind is"),
        ({"simulations": -1}, "simulations is -1"),
        ({"c_pucked": 1}, "c_pucked"),
        ({"c_puct": -1}, "c_puct"),
        ({"noise": np.zeros(3)}, "noise must be"),
        ({"evaluate": "random"}, "a function or a model"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(ValueError, match=words):
        search(BatchEnv(2, 3), **{"evaluate": blank} | settings)


def search_by_mctx(env, simulations, candidates):
    """mctx knows a node by a number, and asks the environment and the same function what follows
    it."""
    import jax  # noqa: PLC0415 - it takes seconds to import, and starts threads
    import mctx  # noqa: PLC0415

    scratch, root = BatchEnv(len(env), env.size, autoreset="never"), env.observe()
    nodes = env.save(range(len(env)))

    def judge(step):
        logits, value = arbitrary(step.observation, step.legal)
        return np.where(step.legal, logits, np.float32(-1e9)), value * ~step.terminated

    def expand(parents, actions):
        scratch.restore(range(len(env)), [nodes[parent] for parent in np.asarray(parents)])
        was_over, step = scratch.observe().terminated, scratch.step(np.asarray(actions))
        numbers = np.arange(len(env), dtype=np.int32) + np.int32(len(nodes))
        nodes.extend(scratch.save(range(len(env))))
        return step.reward * ~was_over, step.terminated - np.float32(1), *judge(step), numbers

    def recur(_, __, actions, parents):
        like = root.reward, root.reward, *judge(root), parents
        reward, discount, logits, value, numbers = jax.experimental.io_callback(
            expand, like, parents, actions
        )
        return mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits, value=value
        ), numbers

    logits, value = map(jax.numpy.asarray, judge(root))
    start = mctx.RootFnOutput(
        prior_logits=logits, value=value, embedding=jax.numpy.arange(len(env))
    )
    return mctx.gumbel_muzero_policy(
        None,
        jax.random.key(0),
        start,
        recur,
        simulations,
        jax.numpy.asarray(~root.legal),
        max_num_considered_actions=candidates,
    )


@pytest.mark.release
@pytest.mark.parametrize(
    ("size", "moves", "simulations", "candidates"), [(9, 20, 16, 16), (5, 9, 50, 6), (3, 4, 33, 16)]
)
def test_with_the_papers_constants_it_is_mctx(size, moves, simulations, candidates):
    env = in_play(64, size, moves, komi=0.5)
    theirs = search_by_mctx(env, simulations, candidates)
    tree = theirs.search_tree
    settings = {"candidates": candidates, "noise": tree.extra_data.root_gumbel}
    ours = search(env, arbitrary, simulations, **settings, **tianyuan.MCTX)
    assert np.array_equal(ours.action, theirs.action)
    assert np.array_equal(ours.visits, tree.children_visits[:, 0])
    assert np.allclose(ours.policy, theirs.action_weights, atol=1e-4)
    assert np.allclose(ours.value, tree.node_values[:, 0], atol=1e-5)
    assert not np.allclose(
        search(env, arbitrary, simulations, **settings).policy, ours.policy, atol=0.01
    )


def test_a_function_that_has_terms_is_told_the_rules():
    told = set()

    def evaluate(observation, legal, terms):
        told.add((rules, float(terms[0, 1])))
        return blank(observation, legal)

    for rules in ("chinese", "japanese"):
        tianyuan.match(tianyuan.Player(evaluate, visits=1), "random", games=1, size=5, rules=rules)
    assert told == {("chinese", 0), ("japanese", 1)}
