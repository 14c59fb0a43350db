"""`tianyuan.SelfPlay` and `Replay`, alone and in a run that our own programs share."""

import dataclasses
import re
import shutil
import sys

import numpy as np
import pytest
import tianyuan
from tianyuan import Replay, SelfPlay
from tianyuan.runs import Run

from nets import arbitrary, blank, play_until
from programs import ROOT, Background, binary, run, verdicts, wait_for
from training import TINY, models, selfplay, train_flags, train_serially

FORMAT_1 = ROOT / "tests/released/format-1"


def moves(games):
    return [game.actions.tolist() for game in games]


def small(games=8, **settings):
    return SelfPlay(games, **{"size": 5, "simulations": 4, "seed": 0} | settings)


@pytest.mark.parametrize("kind", ["gumbel", "puct"])
def test_the_seed_decides_the_games_on_any_threads(kind):
    one, three, other = (
        moves(play_until(small(7, kind=kind, seed=seed, threads=threads), 12, arbitrary))
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert one == three != other


def test_games_are_legal_and_counted_by_their_rules():
    for game in play_until(small(rules="japanese", size=(5, 4)), 10):
        assert (game.rules, game.komi, game.size) == ("japanese", 6.5, (5, 4))
        assert np.allclose(game.policies.sum(1), 1, atol=0.03)
        assert game.game(moves=game.searched[0]).legal_mask()[game.policies[0] > 0].all()
        assert len(game.game().moves) == len(game.actions)


def test_the_leaves_keep_their_arrays_and_wait_for_a_good_answer():
    play = small(dtype="float32")
    with pytest.raises(ValueError, match="call leaves"):
        play.answer(np.zeros((4, 26)), np.zeros(4))
    first = play.leaves()
    shown = first.observation.copy()
    with pytest.raises(ValueError, match=r"row 3 .* the value is NaN"):
        play.answer(np.zeros((4, 26)), [0, 0, 0, np.nan])
    assert np.array_equal(play.leaves().observation, shown)
    assert moves(play_until(play, 5)) == moves(play_until(small(), 5))
    assert play.leaves().observation is first.observation
    assert (shown.shape, shown.dtype.name, set(np.abs(first.komi))) == (
        (4, 17, 5, 5),
        "float32",
        {7.5},
    )
    play.close()
    with pytest.raises(ValueError, match="closed"):
        play.leaves()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"games": 0}, "games is 0"),
        ({"simulations": 1}, "selfplay.simulations"),
        ({"planes": "some"}, "planes is"),
        ({"dtype": "bits"}, "dtype is"),
        ({"settings": {"selfplay.speed": 1}}, "selfplay.speed"),
        ({"komi": float("nan")}, "finite"),
    ],
)
def test_bad_settings_are_named_and_make_no_run(settings, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        small(run=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_a_run_has_the_games_curves_ratings_and_report_of_any_other(tmp_path):
    with small(run=(folder := tmp_path / "run")) as play:
        games = play_until(play, 150)
        assert moves(Run(folder).games()) == moves(games)
        play.log(7, {"loss/policy": 1, "<b>mine": 5})
        play.log(8, {"loss/policy": 3})
        score = play.rate(blank, "random", games=4)
    games += play.finished()
    history, page = Run(folder).history(), (folder / "report.html").read_text()
    last = history.measurements[-1]
    assert (last.steps, last.games, last.values["loss/policy"]) == (8, len(games), 2)
    assert [(it.steps, it.elo) for it in history.ratings] == [(8, score.elo)]
    assert [it.program for it in history.calls] == ["python"]
    assert ("&lt;b&gt;mine" in page, page.count("<figcaption>Move ")) == (True, 12)
    assert len(list(folder.glob("games/*"))) < 120
    assert list(folder.glob("tensorboard/*"))

    selfplay("report", folder)
    selfplay("export", "--run", folder, "--sgf", tmp_path / "sgf")
    assert [it["moves"] for it in verdicts("check", tmp_path / "sgf")] == list(
        map(len, moves(games))
    )

    with small(run=folder, size=None) as again:
        assert again.steps == 8
        assert moves(play_until(again, 3))[:3] != moves(games)[:3]
    with pytest.raises(ValueError, match="this run is on 5x5, and not on 7x7"):
        small(run=folder, size=7)


def test_two_with_one_seed_on_one_run_play_different_games(tmp_path):
    with small(run=tmp_path) as first, small(run=tmp_path) as second:
        assert moves(play_until(first, 1))[0] != moves(play_until(second, 1))[0]
    with pytest.raises(ValueError, match="closed"):
        first.log(1)


def test_a_script_that_never_closes_it_loses_no_game(tmp_path):
    script = f"""
import tianyuan, nets
play = tianyuan.SelfPlay(8, 5, simulations=4, run={str(tmp_path)!r})
for _ in range(1000):
    leaves = play.leaves()
    play.answer(*nets.blank(leaves.observation, leaves.legal))
"""
    run(sys.executable, "-c", script, cwd=ROOT / "tests")
    assert Run(tmp_path).history().measurements[-1].games == len(list(Run(tmp_path).games())) > 5


def test_our_learner_trains_on_its_games_and_stores_each_once(tmp_path):
    with small(run=(folder := tmp_path / "run")) as play:
        games = play_until(play, 10)
        flags = train_flags(
            folder, "--threads", 1, "--set", "save.checkpoint_seconds=0.2,save.exchange_seconds=0.1"
        )
        with Background(
            [binary("tianyuan-selfplay"), "learner", *flags[1:]], tmp_path / "log"
        ) as learner:
            learner.wait_for_output(re.compile("INFO training"))
            games += play_until(play, 40)
            wait_for(
                lambda: len(list(Run(folder).games())) == len(games), "the learner to store them"
            )
            with pytest.raises(ValueError, match="its learner publishes"):
                play.publish("built-in")
            learner.process.terminate()
            assert learner.exit_status() == 0
        curves = Run(folder).history()
        games += play_until(play, 5)
    assert Run(folder).history() == curves
    assert sorted(moves(Run(folder).games())) == sorted(moves(games + play.finished()))
    assert int(models(folder)[-1].stem) > 0


def test_our_workers_play_a_published_model_and_each_of_their_games_counts_once(tmp_path):
    with small(run=(folder := tmp_path / "run")) as play:
        play.log(5)
        play.publish(FORMAT_1 / "model.safetensors")
        with pytest.raises(ValueError, match="step 5 already"):
            play.publish("built-in")
        log = selfplay("worker", "--run", folder, "--games", 20, "--metrics", "127.0.0.1:0").stderr
        shutil.copytree(folder / "inbox", tmp_path / "inbox")
        wait_for(lambda: play.log(6) or len(Replay(folder)), "the workers' games")
    # A crash before the inbox is cleared leaves these behind.
    shutil.copytree(tmp_path / "inbox", folder / "inbox", dirs_exist_ok=True)
    small(run=folder).close()
    played = int(re.search(r"stopped games=(\d+)", log)[1])
    assert [game.model_steps for game in Run(folder).games()] == [5] * played
    assert not list(folder.glob("inbox/*"))


def test_a_replay_gives_the_samples_that_export_writes(tmp_path):
    train_serially(folder := tmp_path / "run", "--games", 8, settings=f"{TINY},game.rules=japanese")
    selfplay("export", "--run", folder, "--samples", tmp_path)
    exported = dict(np.load(tmp_path / "00001.npz"))
    replay = Replay(folder, planes="trainer", augment=False, seed=0)
    batch = replay.sample(100)
    assert len(replay) == replay.seen == len(exported["win"])
    ours = (
        batch.observation,
        batch.policy,
        (batch.value + 1) / 2,
        batch.lead,
        (batch.ownership + 1) / 2,
        batch.komi,
        batch.terms,
    )
    theirs = [
        exported[name] for name in ("planes", "policy", "win", "lead", "ownership", "komi", "terms")
    ]
    ours, theirs = (
        np.hstack([it.reshape(len(it), -1) for it in arrays]) for arrays in (ours, theirs)
    )
    assert all(np.isclose(row, theirs, atol=1e-4).all(1).any() for row in ours)
    games = list(Run(folder).games())
    assert np.bincount(exported["game"])[1:].tolist() == [len(game.searched) for game in games]
    first = games[0].game(moves=games[0].searched[3]).observation("trainer")
    assert np.array_equal(first, exported["planes"][3])


def test_a_replay_turns_each_samples_arrays_together_and_keeps_the_newest():
    replay, games = (
        Replay(window=50, settings={"learner.horizon": 1}, seed=0),
        play_until(small(), 10),
    )
    with pytest.raises(ValueError, match="no samples yet"):
        replay.sample(1)
    replay.add(games)
    batch = replay.sample(500)
    assert (len(replay), replay.seen) == (50, sum(len(game.searched) for game in games))
    assert not batch.policy[~batch.legal].any()
    assert not batch.observation[:, :2].any(1).reshape(500, 25)[batch.legal[:, :25]].any()
    assert np.array_equal(batch.value, np.sign(batch.ownership.sum((1, 2)) + batch.komi))
    assert len(np.unique(batch.observation, axis=0)) > 150
    with pytest.raises(ValueError, match="changed by hand"):
        replay.add([dataclasses.replace(games[0], komi=0)])


def test_a_net_that_gives_no_lead_is_taught_the_final_one():
    replay = Replay()
    replay.add(play_until(small(), 5, arbitrary))
    batch = replay.sample(100)
    assert np.allclose(batch.lead, batch.ownership.sum((1, 2)) + batch.komi, atol=1e-3)


def test_a_replay_follows_its_run_and_reads_one_of_format_1(tmp_path):
    with pytest.raises(ValueError, match="no run at"):
        Replay(tmp_path / "run")
    with small(run=tmp_path / "run") as play:
        replay, games = Replay(tmp_path / "run"), play_until(play, 1)
        assert replay.sample(3).policy.shape == (3, 26)
        games += play_until(play, 20)
        replay.refresh()
        assert replay.seen == sum(len(game.searched) for game in games)
    stored, added = Replay(FORMAT_1 / "run", seed=1), Replay(seed=1)
    added.add(tianyuan.runs.Run(FORMAT_1 / "run").games())
    assert stored.seen == added.seen > 0


def test_a_run_that_is_opened_again_keeps_its_own_settings(tmp_path):
    SelfPlay(2, size=5, simulations=6, kind="puct", seed=7, run=tmp_path / "run").close()
    written = (tmp_path / "run/config.toml").read_text()
    SelfPlay(2, run=tmp_path / "run").close()
    assert (tmp_path / "run/config.toml").read_text() == written
