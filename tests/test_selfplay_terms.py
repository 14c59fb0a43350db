"""Runs that mix boards, rules, komi and handicaps."""

import re
import sys

import pytest
from tianyuan.runs import Run

from manual import block, changed, inline, shell
from programs import ROOT, run, verdicts
from training import TINY, models, safetensors, selfplay, train, train_serially

MIXED = (
    "game.size=[[5,3],7],game.rules=[japanese,chinese,stone],game.komi=[0.5,99],game.handicap=[0,2]"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "run"
    train_serially(path, "--games", 600, "--set", MIXED)
    return path


def test_each_game_draws_its_terms_and_the_model_has_the_first(folder):
    games = list(Run(folder).games())
    assert {(game.size[0], len(game.handicap_stones)) for game in games} == {(5, 0), (7, 0), (7, 2)}
    assert {game.rules for game in games} == {"japanese", "chinese", "stone"}
    assert {game.komi > 63.5 for game in games} == {True, False}
    described = safetensors(models(folder)[-1])[0]["__metadata__"]
    assert [described[key] for key in ("board", "rules", "komi")] == ["5x5", "japanese", "0.5"]


def test_a_games_lead_is_its_count_by_its_own_rules(folder):
    compared = set()
    for played in Run(folder).games():
        passes = played.actions == played.size[0] * played.size[1]
        if (passes[1:] & passes[:-1])[:-1].any() or played.result:
            continue  # It went on after two passes, or ended in a cycle.
        game = played.game()
        rows, columns = (game.board * played.ownership < 0).nonzero()
        dead = [f"{'ABCDEFG'[x]}{played.size[1] - y}" for y, x in zip(rows, columns, strict=True)]
        black, white = game.count(dead=dead).totals
        assert black - white == played.black_lead, game.to_sgf()
        compared.add((played.rules, bool(len(played.handicap_stones))))
    assert len(compared) == 6


def test_its_games_are_exported_as_legal_records_with_their_terms(folder, tmp_path):
    selfplay("export", "--run", folder, "--sgf", tmp_path)
    exported = [
        (it["width"], it["rules"], it["komi"], it["handicap"]) for it in verdicts("check", tmp_path)
    ]
    assert exported == [
        (it.size[0], it.rules, it.komi, len(it.handicap_stones)) for it in Run(folder).games()
    ]


def test_the_mix_can_change_between_calls_but_not_its_first_terms(tmp_path):
    train_serially(tmp_path, "--games", 5)
    train_serially(tmp_path, "--games", 20, settings="game.size=[5,[4,50]]")
    assert {game.size for game in Run(tmp_path).games()} == {(5, 5), (4, 4)}
    assert "game.size" in train(tmp_path, "--games", 1, settings="game.size=[4,5]", status=2).stderr


def test_under_japanese_rules_the_engine_seldom_plays_on_at_a_cost():
    command = inline("docs/playing.md", "benches/passing.py").split()[1:]
    flags = ["--games", 8, "--sizes", 7, "--visits", 40]
    printed = run(sys.executable, *command, *flags, cwd=ROOT).stdout
    assert re.match(r"no point lost by playing on: [78] of 8\n", printed)


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manuals_command():
    code = changed(block("docs/training.md", "runs/further"), {"--minutes 60": "--minutes 0.01"})
    small = TINY.removeprefix("game.size=5,")
    shell(code, env={"TIANYUAN_METRICS": "127.0.0.1:0", "TIANYUAN_SET": small})
    assert (
        safetensors(Run("runs/further").models()[-1])[0]["__metadata__"]["architecture"]
        == "residual-2"
    )
