"""KataGo itself behind `EngineService`. With /dev/null for a model, its net answers at random."""

import json
import os
import re
import shlex
import signal
import sys

import grpc
import pytest

from manual import block, changed, in_background
from programs import PATIENCE, ROOT, need, run, tianyuan, wait_for
from refereeing import Table, fails
from scraping import Scrape
from serving import FLAGS, FREE_PORT, Server

SETTINGS = {
    "maxVisits": 12,
    "numAnalysisThreads": 1,
    "numSearchThreads": 1,
    "nnMaxBatchSize": 1,
    "nnCacheSizePowerOfTwo": 12,
    "nnMutexPoolSizePowerOfTwo": 8,
    "reportAnalysisWinratesAs": "WHITE",
}


def command(folder):
    (folder / "katago.cfg").write_text("".join(f"{key} = {it}\n" for key, it in SETTINGS.items()))
    words = [need("katago"), "analysis", "-model", "/dev/null", "-config", folder / "katago.cfg"]
    return shlex.join(map(str, words))


def ask(server, method, timeout=PATIENCE, **fields):
    request = getattr(server.protos, f"{method}Request")(**fields)
    return getattr(server.protos.EngineServiceStub(server.channel), method)(request, timeout)


def ready(server, times=1):
    """The id of its process."""
    wait_for(lambda: server.output().count("KataGo is ready") == times, "KataGo")
    return [it["pid"] for it in server.logs() if "pid" in it][-1]


@pytest.fixture(scope="module")
def service(protos, tmp_path_factory):
    """`exchanges()` gives the searches that KataGo has been asked for, each with its answer."""
    folder = tmp_path_factory.mktemp("katago")
    asked, answered = folder / "in", folder / "out"
    engine = shlex.join(["sh", "-c", f"tee {asked} | {command(folder)} | tee {answered}"])

    def exchanges():
        queries, answers = [
            [json.loads(it) for it in file.read_text().split("\n")[:-1]]
            for file in (asked, answered)
        ]
        answers = {it["id"]: it for it in answers}
        return [(it, answers.get(it["id"])) for it in queries if "moves" in it]

    def last(count):
        return wait_for(
            lambda: all(it[1] for it in exchanges()[-count:]) and exchanges()[-count:], "its log"
        )

    with Server(protos, folder / "log", [*FLAGS, "--engine", f"katago:{engine}"]) as server:
        ready(server)
        server.last = last
        yield server


def test_a_reviews_figures_are_katagos_own(service):
    game = {"size": 9, "moves": ["E5", "C3", "pass", "G7"]}
    head, *answers = ask(service, "Review", game=game, ownership=True)
    found = [answer for _, answer in service.last(5)]
    assert (head.model.startswith("KataGo"), list(head.warnings)[2:]) == (True, [])
    for number, (answer, own) in enumerate(zip(answers, found, strict=True)):
        move, sign, root = answer.move, (-1) ** number, own["rootInfo"]
        assert move.black_lead == pytest.approx(sign * root["scoreLead"])
        assert move.black_win_rate == pytest.approx(0.5 + sign * (root["winrate"] - 0.5))
        assert list(move.ownership) == pytest.approx(
            [sign * it for it in own["ownership"]], abs=1e-6
        )
        if number > 0:
            best = found[number - 1]["moveInfos"][0]
            assert (move.best, list(move.best_line)) == (best["move"], best["pv"])
            if move.move not in [it["move"] for it in found[number - 1]["moveInfos"]]:
                assert move.points_lost == pytest.approx(
                    max(0, best["scoreLead"] + root["scoreLead"]), abs=1e-4
                )


@pytest.mark.parametrize(
    ("game", "stones", "to_move", "komi", "scoring"),
    [
        ({"rules": "japanese", "handicap": 3}, 3, "W", 0.5, "TERRITORY"),
        ({"rules": "chinese", "handicap": 3, "moves": ["C3", "G7"]}, 2, "B", 3, "AREA"),
        ({"rules": "aga", "handicap": 4, "moves": ["E5"]}, 4, "B", 3.5, "AREA"),
        (
            {"rules": "korean", "position": {"white": ["A1"], "captured_by": {"black": 5}}},
            1,
            "B",
            1.5,
            "TERRITORY",
        ),
        ({"rules": "stone", "komi": 0, "moves": ["A1", "pass", "pass"]}, 0, "W", 0, "AREA"),
    ],
)
def test_it_is_given_the_rules_and_the_handicap(service, game, stones, to_move, komi, scoring):
    answer = ask(service, "Analyze", game={"size": 9} | game, visits=3)
    ((query, own),) = service.last(1)
    assert (len(query["initialStones"]), query["komi"], query["rules"]["scoring"]) == (
        stones,
        komi,
        scoring,
    )
    assert (own["rootInfo"]["currentPlayer"], answer.analysis.visits) == (to_move, 3)
    assert service.protos.Color.Name(answer.analysis.to_move)[6] == to_move


def test_what_it_cannot_do_is_said(service):
    assert "not trained" in ask(service, "ChooseMove", game={"size": 5}, visits=1).warnings[-1]
    with fails("INVALID_ARGUMENT", "KataGo refuses it"):
        ask(service, "Analyze", game={"size": 25})
    with fails("INVALID_ARGUMENT", "settings: KataGo refuses it"):
        Table(service, size=25, first_engine={})


def test_it_plays_a_seat(service):
    table = Table(service, size=9, first_engine={"level": 2})
    assert wait_for(lambda: table.state().last_move, "its move")


def test_a_call_that_is_given_up_frees_it_and_one_that_dies_is_started_again(
    start_server, tmp_path
):
    server = start_server("--engine", f"katago:{command(tmp_path)}")
    process, endless = ready(server), {"game": {"moves": ["D4", "Q16"]}, "visits": 100_000}
    reviews = [ask(server, "Review", **endless) for _ in range(30)]
    for stream in reviews:
        next(stream)
    with pytest.raises(grpc.RpcError):
        ask(server, "Analyze", timeout=0.3, **endless)
    for stream in reviews:
        stream.cancel()
    # It would come after the nine million visits, if those went on.
    assert len(list(ask(server, "Review", game={"size": 9}, visits=1))) == 2

    waiting = ask(server, "Review", **endless)
    next(waiting)
    os.kill(process, signal.SIGKILL)
    with fails("UNAVAILABLE", "KataGo"):
        list(waiting)
    ready(server, 2)
    assert ask(server, "ChooseMove", game={"size": 9}).move
    assert Scrape(server.metrics_url).total("tianyuan_engine_restarts_total") == 1
    wait_for(lambda: Scrape(server.metrics_url).total("tianyuan_engine_up") == 1, "its health")


def test_a_command_that_fails_is_explained(start_server, tmp_path):
    said = tianyuan(
        "serve", *FLAGS, "--engine", "katago:no-such-program", status=2, cwd=tmp_path
    ).stderr
    assert "cannot start no-such-program" in said
    server = start_server(
        "--engine", f"katago:{need('katago')} analysis -model /dev/null -config none.cfg"
    )
    server.wait_for_output(re.compile(r"KataGo has ended.*none\.cfg|none\.cfg.*KataGo has ended"))
    with fails("UNAVAILABLE", "KataGo"):
        ask(server, "ChooseMove", game={})


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manuals_command(tmp_path):
    usual = "katago analysis -config analysis.cfg -model model.bin.gz"
    serve = changed(block("docs/review.md", "katago:"), {usual: command(tmp_path)})
    ports = {"TIANYUAN_LISTEN": FREE_PORT, "TIANYUAN_METRICS": FREE_PORT}
    with in_background(serve, tmp_path / "log", ports) as service:
        assert service.wait_for_output(re.compile("KataGo is ready"))


def test_the_benchmarks_of_lead_and_review_give_their_figures(service, tmp_path):
    record = tmp_path / "a.sgf"
    record.write_text("(;SZ[5]RU[Chinese]KM[0.5];B[cc];W[bb];B[dd];W[bd])")
    (tmp_path / "expected.tsv").write_text("file\tresult\na.sgf\tB+4.5\na.sgf\tW+7.5\n")

    def printed(name, *flags):
        script = ROOT / "benches" / name
        return run(sys.executable, script, *flags, "--server", service.address).stdout

    lead = printed("lead.py", tmp_path, "--before", "2")
    assert "a lead of 0: 1 of 2 within 5 points; median error 6.0" in lead
    assert re.match(r"4 moves: Review [\d.]+ s, Analyze", printed("review.py", record))


def test_the_benchmark_of_confidence_judges_every_chain(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[7]AB[da:dg][ad:cd]AW[ea:eg][fd:gd][ba])")
    flags = ["--net", "/dev/null", "--size", "7"]
    printed = run(sys.executable, ROOT / "benches/confidence.py", tmp_path, *flags).stdout
    assert sum(map(int, re.findall(r"confidence [\d.]+: \d of (\d) chains", printed))) == 3
