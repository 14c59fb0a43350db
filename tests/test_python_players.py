"""Functions and models as players, from Python: in a match, in a tournament and behind GTP."""

import json
import re
import sys

import numpy as np
import pytest
import tianyuan
from tianyuan import Player, match, tournament

from nets import arbitrary, blank, counter
from programs import ROOT, need, run
from training import selfplay


def test_a_match_of_models_is_the_commands(tmp_path):
    flags = ["--size", 5, "--games", 6, "--seed", 3, "--sgf", tmp_path, "--json"]
    theirs = json.loads(selfplay("match", "built-in@4", "built-in@1", *flags).stdout)
    ours = match("built-in@4", "built-in@1", 6, size=5, seed=3)
    assert (ours.wins, ours.elo, list(ours.elo_interval)) == tuple(
        theirs[it] for it in ("wins", "elo", "elo_interval")
    )
    assert ours.records == [
        tianyuan.Game.from_sgf(it.read_bytes()) for it in sorted(tmp_path.iterdir())
    ]


def test_each_function_sees_its_own_planes_in_full_batches_of_one_shape():
    seen = {17: [], 24: []}

    def noting(net):
        def evaluate(observation, legal):
            seen[observation.shape[1]].append((observation.shape, observation.dtype.name))
            return net(observation, legal)

        return evaluate

    second = Player(noting(blank), visits=1, planes="tactical", dtype="float32", name="idle")
    score = match(noting(counter), second, 20, size=5, komi=0.5, visits=40)
    assert set(seen[17]) == {((10, 17, 5, 5), "uint8")}
    assert set(seen[24]) == {((10, 24, 5, 5), "float32")}
    assert score.wins >= 16
    assert [game.players for game in score.records[:2]] == [
        ("evaluate", "idle"),
        ("idle", "evaluate"),
    ]
    assert (
        sum(game.result[0] == "BW"[at % 2] for at, game in enumerate(score.records)) == score.wins
    )


def test_a_match_with_a_function_is_the_same_on_any_threads():
    one, three = (match(arbitrary, "built-in@2", 9, size=5, visits=3, threads=it) for it in (1, 3))
    assert one == three


def test_a_function_plays_another_program():
    gnugo = f"gtp:{need('gnugo')} --mode gtp --level 0 --chinese-rules"
    assert match(blank, gnugo, 2, size=5, komi=0.5, visits=1).losses == 2


def test_a_tournament_groups_its_seeds_and_adds_its_anchor():
    players = {f"strong-{seed}": Player("built-in", visits=seed, group="strong") for seed in (1, 2)}
    players |= {f"weak-{seed}": Player(arbitrary, visits=seed, group="weak") for seed in (1, 2)}
    standings = tournament(players, 6, size=7, anchor="random")
    assert set(list(standings.players)[:2]) == {"strong-1", "strong-2"}
    assert standings.players["random"].elo_interval == (0, 0)
    gap = standings.comparisons["weak", "strong"]
    assert gap.elo == pytest.approx(
        standings.groups["weak"].elo - standings.groups["strong"].elo, abs=1
    )
    assert gap.elo < -300
    assert re.search(r"weak against strong +-\d+", str(standings))
    with pytest.raises(ValueError, match="different names"):
        tournament([blank, blank])


def engine(call, commands, **options):
    script = f"import numpy as np, tianyuan, nets\n{call}"
    return run(sys.executable, "-c", script, stdin=commands, cwd=ROOT / "tests", **options)


@pytest.mark.parametrize("batch", [1, 4])
def test_a_function_speaks_gtp_on_any_board_and_may_print(batch):
    call = f"""
def evaluate(observation, legal):
    print(len(legal))
    return nets.counter(observation, legal)
tianyuan.gtp(tianyuan.Player(evaluate, name="Mine"), visits=300, batch={batch})"""
    position = (
        "boardsize 4\nkomi 0.5\nplay b A4\nplay w B4\nplay b B3\nplay w C4\nplay b C3\nplay w A1"
    )
    done = engine(call, f"name\ngenmove b\n{position}\ngenmove b\nquit\n")
    replies = done.stdout.split("\n\n")
    assert (replies[0], replies[-3]) == ("= Mine", "= D4")
    assert re.fullmatch("= [A-J][1-9]", replies[1])
    assert set(done.stderr.split()) == {str(batch)}


def test_gtp_keeps_to_the_size_of_a_net_and_raises_its_errors():
    done = engine(
        "tianyuan.gtp(lambda *_: 1 / 0, size=5)", "boardsize 9\nboardsize 5\ngenmove b\n", status=1
    )
    assert done.stdout.split("\n\n")[:2] == ["? unacceptable size", "= "]
    assert "ZeroDivisionError" in done.stderr


def test_the_command_plays_a_function_over_gtp(monkeypatch):
    monkeypatch.chdir(ROOT / "tests")
    player = (
        f"gtp:{sys.executable} -c 'import tianyuan, nets; tianyuan.gtp(nets.counter, visits=4)'"
    )
    done = selfplay("match", player, "random", "--size", 5, "--games", 2, "--threads", 1)
    assert "forfeits" not in done.stderr
    assert re.search(r"won \d of 2", done.stdout)


def test_what_is_no_player_is_named():
    with pytest.raises(TypeError, match="not ndarray"):
        match(np.zeros(3), "random")
    with pytest.raises(FileNotFoundError, match="absent"):
        match("absent.safetensors", "random")
