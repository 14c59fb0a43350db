"""Budgets that outlive a restart, and runs that are rated and drawn together."""

import json
import re
from pathlib import Path

import pytest
import tianyuan
from tianyuan.runs import Run

from manual import block, changed, shell
from programs import Background, binary, wait_for
from training import METRICS_URL, TINY, models, selfplay, start_training, train_serially


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arms")
    for arm, simulations in [("few", 2), ("many", 8)]:
        for seed in (1, 2):
            flags = ["--seed", seed, "--games", 20, "--set", f"selfplay.simulations={simulations}"]
            train_serially(folder / f"{arm}-{seed}", *flags)
    train_serially(
        folder / "few-longer", "--seed", 3, "--games", 21, "--set", "selfplay.simulations=2"
    )
    return folder


def test_a_tournament_groups_only_runs_that_differ_by_their_seed(runs, tmp_path):
    names = ["few-1", "many-1", "few-2", "many-2", "few-longer"]
    flags = ["--anchor", "random", "--visits", 2, "--games", 2, "--sgf", tmp_path, "--json"]
    rows = [
        json.loads(it)
        for it in selfplay("tournament", *names, *flags, cwd=runs).stdout.splitlines()
    ]
    players, groups, (comparison,) = rows[:6], rows[6:8], rows[8:]
    assert {row["name"]: row["games"] for row in players} == dict.fromkeys([*names, "random"], 10)
    assert [row["elo"] for row in players] == sorted((row["elo"] for row in players), reverse=True)
    assert [(row["name"], row["players"]) for row in groups] == [
        ("few-1 + few-2", ["few-1", "few-2"]),
        ("many-*", ["many-1", "many-2"]),
    ]
    assert comparison["elo"] == pytest.approx(groups[1]["elo"] - groups[0]["elo"], abs=1)
    assert len(list(tmp_path.glob("*.sgf"))) == 30


def test_python_and_the_command_give_one_table(runs, monkeypatch):
    monkeypatch.chdir(runs)
    names = ["few-1", "few-2", "many-1", "many-2"]
    printed = selfplay("tournament", *names, "--visits", 2, "--games", 4).stdout
    assert (
        printed == f"On 5x5, chinese rules, komi 7.5.\n\n{tianyuan.tournament(names, 4, visits=2)}"
    )


@pytest.mark.parametrize(
    ("players", "words"), [(["random"], "two players"), (["random"] * 2, "twice")]
)
def test_a_tournament_needs_different_players(players, words):
    assert words in selfplay("tournament", *players, status=2).stderr


def test_a_report_draws_each_run_along_each_axis_in_its_recipes_colour(runs, tmp_path):
    names = [runs / name for name in ("few-1", "few-2", "many-1")]
    assert selfplay("report", *names, cwd=tmp_path).stdout == "comparison.html\n"
    page = (tmp_path / "comparison.html").read_text()
    assert tianyuan.report(names, tmp_path / "own.html").read_text() == page
    first, second, third = re.findall(r"color: rgb\(([^)]*)\)", page)
    assert first == second != third
    assert "selfplay.simulations: 2 becomes 8" in page
    charts = re.findall(r"<figcaption>Policy loss</figcaption>(.*?)</svg>", page, re.DOTALL)
    assert [chart.count("<circle") for chart in charts] == [3, 3, 3]
    assert len(set(charts)) == 3


def test_the_same_command_finishes_a_total_budget_and_then_does_nothing(tmp_path):
    flags = [
        "--games",
        2000,
        "--total",
        "--init",
        Path(__file__).parent / "released/format-1/model.safetensors",
    ]
    with start_training(folder := tmp_path / "run", tmp_path / "log", *flags):
        wait_for(lambda: list(folder.glob("games/*.pb")), "some games")
    before = len(list(Run(folder).games()))
    flags[1] = budget = before + 30
    train_serially(folder, *flags)
    history = Run(folder).history()
    assert budget <= len(list(Run(folder).games())) < budget + 16
    assert (
        history.measurements[-1].values["learner/rate"] < Run(folder).config["learner"]["rate"] / 5
    )
    calls = [(Path(it.init).name, it.games, it.is_total, it.version) for it in history.calls]
    assert calls == [
        ("model.safetensors", 2000, True, tianyuan.__version__),
        ("", budget, True, tianyuan.__version__),
    ]
    assert "spent its budget" in train_serially(folder, *flags).stderr
    assert Run(folder).history() == history


def test_models_are_saved_at_exact_steps(tmp_path):
    train_serially(tmp_path, "--games", 60, "--set", "save.model_steps=7")
    *steps, last = [int(model.stem) for model in models(tmp_path)]
    assert steps == list(range(0, last, 7))
    assert len(steps) > 2


def test_two_runs_on_one_machine_take_a_port_each(tmp_path):
    command = [binary("tianyuan-selfplay"), "train", "--threads", 1, "--set", TINY]
    with (
        Background([*command, "--run", tmp_path / "a"], tmp_path / "a.log") as first,
        Background([*command, "--run", tmp_path / "b"], tmp_path / "b.log") as second,
    ):
        assert first.wait_for_output(METRICS_URL)[0] != second.wait_for_output(METRICS_URL)[0]


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manuals_ablation():
    shorter = {"--games 2000": "--games 3", "--visits 16": "--visits 1 --games 1"}
    printed = shell(
        changed(block("docs/runs.md", "tournament"), shorter),
        env={"TIANYUAN_METRICS": "127.0.0.1:0"},
    )
    assert re.search(r"runs/4-\* against runs/16-\* +[-+]\d+", printed)
    assert "6 runs" in Path("comparison.html").read_text()
