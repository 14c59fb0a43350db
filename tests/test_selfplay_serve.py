"""`tianyuan-selfplay serve`: `EngineService`, asked with grpcio and grpcurl."""

import grpc
import pytest

from programs import need, run, wait_for
from scraping import Scrape, check_with_promtool
from training import models, serving_engine, train, train_serially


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
