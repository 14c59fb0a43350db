"""`tianyuan-selfplay serve`: `EngineService`, asked with grpcio and grpcurl."""

import re

import grpc
import pytest

from programs import Background, binary, need, run, wait_for
from scraping import Scrape, check_with_promtool
from serving import FLAGS
from training import models, selfplay, serving_engine, train, train_serially


@pytest.fixture(scope="module")
def engine(protos, tmp_path_factory):
    with serving_engine(
        protos, tmp_path_factory.mktemp("engine") / "log", "--visits", 32
    ) as shared:
        yield shared


def test_the_chosen_move_is_legal_and_heads_the_analysis(engine, server, protos):
    game = {"size": 9, "moves": ["E5", "C3", "G7"]}
    chosen, analysis = (
        engine.call("ChooseMove", game=game),
        engine.call("Analyze", game=game).analysis,
    )
    assert server.call("CheckMove", game=game, move=chosen.move).legal
    assert (chosen.color, chosen.resign) == (protos.COLOR_WHITE, False)
    assert chosen.move == analysis.moves[0].move == analysis.moves[0].variation[0]
    assert analysis.visits == 32 == 1 + sum(move.visits for move in analysis.moves)
    # White is to move, so Black's stone on G7 counts against it.
    assert analysis.ownership[2 * 9 + 6] < 0 < analysis.ownership[6 * 9 + 2]


def test_komi_decides_who_is_ahead(engine):
    generous, harsh = (
        engine.call("ChooseMove", game={"size": 9, "komi": komi}) for komi in (-10.5, 25.5)
    )
    assert harsh.win_rate < 0.5 < generous.win_rate
    assert harsh.lead < 0 < generous.lead


def test_an_illegal_game_is_an_answer_and_a_bad_field_is_named(engine):
    answer = engine.call("ChooseMove", game={"size": 9, "moves": ["E5", "E5"]})
    assert (answer.move, answer.illegal.move_number) == ("", 2)
    for field, request in [("visits", {"game": {}, "visits": 10_001}), ("game", {})]:
        with pytest.raises(grpc.RpcError) as refusal:
            engine.call("Analyze", **request)
        assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert refusal.value.details().startswith(f"{field}: ")


@pytest.mark.parametrize(
    "game",
    [{"size": 2}, {"width": 25, "height": 3}, {"handicap": 9}, {"size": 9, "moves": ["pass"] * 2}],
)
def test_it_answers_for_any_board(engine, game):
    assert engine.call("ChooseMove", game=game, visits=4).move


def test_grpcurl_and_prometheus_see_only_the_engine(engine):
    listed = run(need("grpcurl"), "-plaintext", engine.where["grpc"], "list").stdout.split()
    assert [name for name in listed if "tianyuan" in name] == ["tianyuan.v1.EngineService"]
    metrics = Scrape(engine.where["metrics"]).text
    assert "ChooseMove" in metrics
    assert "RulesService" not in metrics
    check_with_promtool(metrics)


def test_it_follows_a_run_and_stops_cleanly(protos, tmp_path):
    folder = tmp_path / "run"
    train(folder, "--games", 1)
    with serving_engine(protos, tmp_path / "log", "--model", folder) as engine:
        train_serially(folder, "--games", 20)
        steps = int(models(folder)[-1].stem)
        wait_for(
            lambda: engine.call("Analyze", game={}, visits=1).analysis.model_steps == steps,
            "the new model",
        )
        engine.process.terminate()
        assert engine.exit_status() == 0


def start_waiting(folder, log):
    return Background([binary("tianyuan-selfplay"), "serve", *FLAGS, "--model", folder], log)


def test_it_waits_for_the_first_model_of_a_run(tmp_path):
    with start_waiting(tmp_path / "run", tmp_path / "log") as engine:
        engine.wait_for_output(re.compile("waiting for the run's first model"))
        assert '"serving"' not in engine.output()
        train(tmp_path / "run", "--games", 1)
        engine.wait_for_output(re.compile('"serving"'))


def test_it_warns_of_a_run_that_never_comes_and_stops_cleanly(tmp_path):
    with start_waiting(tmp_path / "typo", tmp_path / "log") as engine:
        engine.wait_for_output(re.compile("WARN.*no run at .*typo"))
        engine.process.terminate()
        assert engine.exit_status() == 0
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("missing.safetensors", "cannot read a model from missing.safetensors"),
        ("thesis.tex/run", "cannot read a model from thesis.tex/run"),
        (".", "is not a run"),
        ("gs://bucket/run", "gs:// is not supported"),
    ],
)
def test_it_does_not_wait_for_what_cannot_become_a_run(tmp_path, model, cause):
    (tmp_path / "thesis.tex").write_text("")
    assert cause in selfplay("serve", *FLAGS, "--model", model, status=2, cwd=tmp_path).stderr
