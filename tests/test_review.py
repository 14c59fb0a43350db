"""`Review` with our own net, and the `review` command."""

import base64
import gzip
import json
import struct
import sys

import pytest
from sgfmill import sgf
from tianyuan.client import Client

from programs import ROOT, run
from refereeing import fails
from training import selfplay, serving_engine

# White's three stones are in atari. Black plays in a corner instead, and they escape.
BLUNDER = (
    "(;SZ[9]KM[7.5]RU[Chinese]C[Mine];B[de];W[ee];B[ed];W[fe];B[fd];W[ge];B[gd];W[cc];B[ef];W[cg]"
    ";B[ff];W[bf];B[gf];W[ec];B[ai];W[he];B[hd];W[hf])"
)


@pytest.fixture(scope="module")
def engine(protos, tmp_path_factory):
    with serving_engine(protos, tmp_path_factory.mktemp("engine") / "log") as it:
        yield it


def review(engine, game, **fields):
    head, *answers = engine.call("Review", game=game, **fields)
    assert {answer.model for answer in answers} == {head.model}
    return head, [answer.move for answer in answers]


def test_it_finds_the_blunder_and_what_to_play_instead(engine):
    head, moves = review(engine, {"sgf": BLUNDER}, ownership=True)
    assert (head.move_count, [it.move_number for it in moves]) == (18, list(range(19)))
    blunder = moves[15]
    assert (blunder.move, blunder.points_lost > 5, blunder.best != "A1") == ("A1", True, True)
    assert blunder.black_lead < moves[14].black_lead - 5
    assert (blunder.best_line[0], moves[14].replies[0].move) == (blunder.best, blunder.best)
    assert all(it.points_lost == 0 for it in moves if it.best == it.move)
    assert all(it.visits >= 100 for it in moves)
    # Black's stone on E6 and White's on C3, whoever is to move.
    assert [(it.ownership[31] > 0, it.ownership[56] < 0) for it in moves[13:15]] == [
        (True, True)
    ] * 2


def test_a_move_that_no_search_would_try_is_searched_too(engine):
    _, (start, passed, cornered) = review(engine, {"size": 9, "moves": ["pass", "A1"]}, visits=20)
    assert min(passed.points_lost, cornered.points_lost) > 3
    assert [it.visits for it in passed.replies if it.move == "A1"] in ([], [10])
    assert sum(it.visits for it in passed.replies if it.move != "A1") <= 10 < start.visits


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
@pytest.mark.parametrize("first", ["COLOR_BLACK", "COLOR_WHITE"])
def test_passes_that_end_a_game_lose_nothing_though_dead_stones_are_left(
    engine, server, rules, first
):
    rows = ["...XO....", "O..XO...X", "...XO....", "XXXXOOOOO", *["...XO...."] * 5]
    position = {"rows": rows, "to_move": first}
    game = {"position": position, "rules": rules, "moves": ["pass", "pass"]}
    count = server.call("Score", game=game)
    _, moves = review(engine, game)
    assert (sorted(count.dead), max(it.points_lost for it in moves) < 3) == (["A8", "J8"], True)
    assert moves[-1].black_lead == pytest.approx(-count.margin, abs=1.5)


def test_the_figures_follow_the_games_own_terms(engine):
    def lead(**terms):
        game = {"position": {"rows": ["..XO..."] * 7, "captured_by": {"black": 9}}} | terms
        return review(engine, game)[1][0].black_lead

    assert lead(rules="chinese", komi=0.5) == pytest.approx(-7.5, abs=2.5)
    assert lead(rules="japanese", komi=0.5) == pytest.approx(1.5, abs=2.5)
    assert lead(rules="japanese", komi=6.5) == pytest.approx(-4.5, abs=2.5)


def test_it_goes_on_from_a_move_and_stops_before_an_illegal_one(engine):
    game = {
        "size": 7,
        "moves": ["D4", "C3", "W C4", "pass", "pass", "E5", "D4"],
        "free_turns": True,
    }
    head, moves = review(engine, game, visits=4, from_move=3)
    assert (head.illegal.move_number, [it.move_number for it in moves]) == (7, [3, 4, 5, 6])
    assert [bool(it.best) for it in moves] == [False, True, True, True]
    assert not moves[0].ownership
    for fields in ({"from_move": 7}, {"visits": 10_001}):
        with fails("INVALID_ARGUMENT", *fields):
            review(engine, game, **fields)
    with fails("INVALID_ARGUMENT", "limit of 2000"):
        review(engine, {"moves": ["pass"] * 2001, "free_turns": True})


def test_the_service_passes_it_on(engine, start_server):
    with Client(start_server("--engine", engine.where["grpc"]).address) as client:
        passed_on = client.call("EngineService/Review", game=BLUNDER, visits=8)
        direct = engine.call("Review", game={"sgf": BLUNDER}, visits=8)
        assert [it.SerializeToString() for it in passed_on] == [
            it.SerializeToString() for it in direct
        ]


def test_every_answer_names_the_model_and_warns_of_terms_that_it_does_not_know(protos, tmp_path):
    small = ROOT / "training/models/9x9.safetensors"
    with serving_engine(protos, tmp_path / "log", "--model", small) as engine:

        def said(method, size, rules, **fields):
            answer = engine.call(
                method, game={"size": size, "rules": rules, "komi": 7}, visits=1, **fields
            )
            answer = next(answer) if method == "Review" else answer
            return answer.model.split(",")[0], len(answer.warnings)

        for method in ("ChooseMove", "Analyze", "Review"):
            assert said(method, 9, "aga") == ("9x9.safetensors", 0)
            assert said(method, 13, "japanese") == ("9x9.safetensors", 2)
            assert said(method, 13, "japanese", built_in=True) == ("built-in", 0)
            assert said(method, 21, "stone", built_in=True) == ("built-in", 1)


def test_the_command_gives_the_same_figures_on_any_number_of_threads(engine):
    moves = [f"{column}{row}" for row in (3, 7, 5, 1) for column in "ABCDEFGHJ"]
    record = "".join(f";{'BW'[at % 2]}[{'abcdefghi'[at % 9]}{'gcei'[at // 9]}]" for at in range(36))
    printed = [
        selfplay(
            "review", "-", "--json", "--visits", 12, "--threads", threads, stdin=f"(;SZ[9]{record})"
        ).stdout
        for threads in (1, 3)
    ]
    lines = [json.loads(line) for line in printed[0].splitlines()]
    assert (printed[0], [it["move"] for it in lines]) == (printed[1], moves)
    served = review(engine, {"size": 9, "moves": moves}, visits=12)[1][1:]
    for key in ("move_number", "black_lead", "black_win_rate", "points_lost"):
        assert [it[key] for it in lines] == pytest.approx(
            [getattr(it, key) for it in served], abs=0.006
        )
    assert [it["best"] for it in lines] == [it.best for it in served]


def test_the_command_prints_the_worst_moves_and_writes_a_file_for_sabaki_and_katrain(
    engine, tmp_path
):
    file, out = tmp_path / "game.sgf", tmp_path / "reviewed.sgf"
    file.write_text(BLUNDER)
    printed = selfplay("review", file, "--sgf", out, "--worst", 18).stdout
    assert "  15  Black A1" in printed
    assert (
        printed == selfplay("review", file, "--engine", engine.where["grpc"], "--worst", 18).stdout
    )

    nodes = sgf.Sgf_game.from_bytes(out.read_bytes()).get_main_sequence()
    assert nodes[0].get("C").startswith("Mine\nReviewed by built-in")
    for node, move in zip(nodes, review(engine, {"sgf": BLUNDER}, ownership=True)[1], strict=True):
        assert float(node.get("SBKV")) == pytest.approx(100 * move.black_win_rate, abs=0.01)
        owners, _, rest = [gzip.decompress(base64.b64decode(it)) for it in node.get_raw_list("KT")]
        assert struct.unpack("81e", owners) == pytest.approx(move.ownership, abs=0.001)
        analysis = json.loads(rest)
        best = analysis["moves"][move.replies[0].move]
        leads = [analysis["root"]["scoreLead"], best["scoreLead"], float(node.get("SBKS"))]
        assert (leads, best["order"]) == (pytest.approx([move.black_lead] * 3, abs=0.01), 0)
    assert nodes[15].has_property("BM")
    assert [child.get_move()[0] for child in nodes[14]] == ["b", "b"]


def test_the_command_overwrites_nothing_and_names_what_is_wrong(tmp_path):
    file = tmp_path / "game.sgf"
    file.write_text("(;SZ[7];B[dd];W[dd])")
    for flags, words in [
        ([file, "--sgf", file], "is there already"),
        ([file, "--sgf", tmp_path / "no/out.sgf"], "its folder"),
        ([tmp_path / "none.sgf"], "cannot read"),
        (["-"], "is empty"),
        ([file, "--game", 2], "not from 1 to 1"),
        ([file, "--visits", 1], "move 2 (White D4) is illegal"),
    ]:
        assert words in selfplay("review", *flags, status=2).stderr


def test_the_benchmark_finds_that_an_engine_agrees_with_itself(engine, tmp_path):
    (tmp_path / "a.sgf").write_text(BLUNDER)
    servers = ["--server", engine.where["grpc"], "--reference", engine.where["grpc"]]
    printed = run(sys.executable, ROOT / "benches/review.py", tmp_path / "a.sgf", *servers).stdout
    assert "18 moves; the losses correlate by 1.00" in printed
