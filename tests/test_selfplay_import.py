"""`tianyuan-selfplay import`, and training on the games that a run holds."""

import json
import math
import re

import numpy as np
import pytest
from tianyuan.runs import Run

from manual import block, changed, shell
from programs import ROOT, verdicts
from training import TINY, models, selfplay, stored_games, train_flags, train_serially

WALLS = "".join(f";B[c{row}];W[d{row}]" for row in "abcdefg")
RECORDS = {
    "counted.sgf": f"(;SZ[7]RU[Japanese]KM[0.5]RE[W+7.5]{WALLS})",
    "resigned.sgf": "(;SZ[9]RE[B+R];B[ee];W[cc];B[];W[];B[gg])",
    "fixed handicap.sgf": "(;SZ[9]HA[2]AB[cg][gc];W[ee];B[cc])",
    "free handicap.sgf": "(;SZ[9]HA[2];B[cc];W[];B[gg];W[ee])",
    "own rules.sgf": "(;SZ[5]RU[koSITUATIONALscoreTERRITORYtaxNONEsui1];B[cc])",
}
UNUSABLE = {
    "illegal": "(;SZ[9];B[aa];W[aa])",
    "white stones": "(;SZ[9]AB[aa]AW[bb];B[cc])",
    "out of turn": "(;SZ[9];B[aa];W[bb];W[cc])",
    "sets up stones": "(;SZ[9];B[aa];AB[ee];W[bb])",
    "no moves": "(;SZ[9])",
    "never closed": "(;SZ[9];B[a",
}


def imported(*paths, run, held_out=0):
    return json.loads(
        selfplay("import", *paths, "--run", run, "--held-out", held_out, "--json").stdout
    )


def learn_stored(run, *flags, **options):
    return selfplay("learner", "--stored", *train_flags(run, "--threads", 1, *flags)[1:], **options)


@pytest.fixture
def records(tmp_path):
    (folder := tmp_path / "records").mkdir()
    for name, text in RECORDS.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Records of the built-in model's games on 5×5."""
    folder = tmp_path_factory.mktemp("played")
    flags = ["--size", 5, "--games", 150, "--opening-moves", 4, "--sgf", folder]
    selfplay("match", "built-in@1", "built-in@2", *flags)
    return folder


def test_records_keep_their_own_terms_and_only_what_is_known_of_them(records, tmp_path):
    totals = imported(records, run=tmp_path / "run")
    assert (totals["games"], totals["samples"], totals["counted"]) == (5, 23, 1)
    counted, fixed, free, own, resigned = Run(tmp_path / "run").games()
    assert (counted.rules, counted.black_lead, counted.ownership.sum()) == ("japanese", -7.5, -7)
    assert (resigned.result, math.isnan(resigned.black_lead)) == ("B+R", True)
    assert resigned.policies.argmax(1).tolist() == [40, 20, 81, 81, 60]
    assert (fixed.handicap_stones.tolist(), free.handicap_stones.tolist()) == ([24, 56], [20, 60])
    assert (own.size, free.game().legal_mask().sum(), resigned.game().legal_mask().sum()) == (
        (5, 5),
        79,
        79,
    )

    selfplay(
        "export",
        "--run",
        tmp_path / "run",
        "--sgf",
        tmp_path / "out",
        "--samples",
        tmp_path / "out",
    )
    facts = ["width", "rules", "komi", "handicap", "stones", "stated_result"]
    before, after = (
        [[it[key] for key in facts] for it in verdicts("check", folder)]
        for folder in (records, tmp_path / "out")
    )
    assert after == before
    shards = [np.load(file) for file in sorted(tmp_path.glob("out/*.npz"))]
    assert [(it["has_count"].sum(), it["has_result"].sum()) for it in shards] == [
        (14, 14),
        (0, 5),
        (0, 0),
    ]


@pytest.mark.parametrize("cause", UNUSABLE)
def test_a_game_that_cannot_be_used_is_named_and_hides_no_other(cause, tmp_path):
    (file := tmp_path / "two.sgf").write_text(RECORDS["resigned.sgf"] + UNUSABLE[cause])
    done = selfplay("import", file, "--run", tmp_path / "run", "--held-out", 0)
    assert re.search(f"game 2 of .*two.sgf.* is left out: .*{cause}", done.stderr)
    assert re.fullmatch(r"imported 1 games .* left out 1\n", done.stdout)


def test_nothing_to_import_or_to_train_on_is_an_error(tmp_path):
    refused = selfplay("import", tmp_path / "absent.sgf", "--run", tmp_path / "run", status=2)
    assert "absent.sgf" in refused.stderr
    assert "no games" in learn_stored(tmp_path / "run", "--games", 1, status=2).stderr


def test_importing_again_adds_nothing_and_held_out_games_stay_out(played, protos, tmp_path):
    first = imported(played, run=tmp_path / "run", held_out=0.2)
    again = imported(played, run=tmp_path / "run")
    assert (first["held_out"] > 10, again["games"], again["duplicates"]) == (True, 0, 150)
    assert len(stored_games(protos, tmp_path / "run")) == first["games"]
    copied = imported(tmp_path / "run", run=tmp_path / "copy", held_out=0.2)
    assert (copied["games"], copied["held_out"]) == (first["games"], first["held_out"])


def test_stored_games_alone_lower_the_held_out_loss_and_the_run_repeats(played, tmp_path):
    def last_figures(name, games):
        imported(played, run=tmp_path / name, held_out=0.2)
        learn_stored(tmp_path / name, "--games", games)
        values = Run(tmp_path / name).history().measurements[-1].values
        return values["held_out/policy"], values["held_out/ownership"], -values["held_out/accuracy"]

    short, long = last_figures("short", 1), last_figures("long", 400)
    assert all(after < before for before, after in zip(short, long, strict=True))
    assert last_figures("again", 400) == long
    assert "Held-out policy loss" in (tmp_path / "long" / "report.html").read_text()


def test_train_learns_the_records_before_it_goes_on_and_takes_the_rate_for_init(played, tmp_path):
    samples = imported(played, run=(run := tmp_path / "run"))["samples"]
    train_serially(run, "--games", 1, "--init", "built-in")
    settings = Run(run).config["learner"]
    assert settings["rate"] == settings["init_rate"]
    assert int(models(run)[-1].stem) >= samples * settings["reuse"] // settings["batch"] - 1
    assert not list(Run(run).games())[-1].is_record


def test_self_play_finishes_the_records_of_another_run_and_measures_its_held_out_games(
    played, tmp_path
):
    flags = ["--run", tmp_path / "records", "--no-count", "--held-out", 0.2, "--json"]
    assert json.loads(selfplay("import", played, *flags).stdout)["counted"] == 0
    settings = f"records={tmp_path / 'records'},selfplay.record_share=1,selfplay.restart_share=0"
    settings += ",selfplay.record_kept=1"
    train_serially(tmp_path / "run", "--games", 20, "--set", settings)
    openings = {tuple(game.actions[:4]) for game in Run(tmp_path / "records").games()}
    for game in Run(tmp_path / "run").games():
        assert tuple(game.actions[:4]) in openings
        assert game.policies[:4].argmax(1).tolist() == game.actions[:4].tolist()
    assert "held_out/policy" in Run(tmp_path / "run").history().measurements[-1].values
    refused = train_serially(tmp_path / "other", "--set", f"{settings},game.size=7", status=2)
    assert "no game without a handicap on any of this run's boards" in refused.stderr


def test_another_runs_games_come_with_their_searches_whatever_their_format(protos, tmp_path):
    source = ROOT / "tests/released/format-1/run"
    totals = imported(source, run=tmp_path / "run")
    old, new = stored_games(protos, source), stored_games(protos, tmp_path / "run")
    assert (totals["games"], totals["duplicates"]) == (len(old), 0)
    assert [(it.targets, it.black_lead) for it in new] == [
        (it.targets, it.black_lead) for it in old
    ]
    assert all(game.counted_by_area and game.width for game in new)
    imported(source, "--last", 2, run=tmp_path / "last")
    assert stored_games(protos, tmp_path / "last") == new[-2:]


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manuals_commands(played):
    shorter = {"records/": played, "--minutes 20": "--games 5", "--minutes 40": "--games 1"}
    code = changed(block("docs/training.md", "runs/pro"), shorter | {" --config 19x19": ""})
    shell(code, env={"TIANYUAN_METRICS": "127.0.0.1:0", "TIANYUAN_SET": TINY})
    assert {game.is_record for game in Run("runs/pro").games()} == {True, False}
