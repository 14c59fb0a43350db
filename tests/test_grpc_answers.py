"""Each call of `RulesService`, asked by grpcio."""

from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import grpc
import pytest

from programs import PATIENCE
from sample_games import CYCLE, FINISHED_ROWS, KO, SUICIDE, finished, points, sgf

FINISHED = {"position": {"rows": FINISHED_ROWS}}
KO_ROWS = [".....", "..BW.", ".B.BW", "..BW.", "B...."]
BEFORE_KO = {"black": ["B3", "C4", "C2", "A1"], "white": ["D4", "D2", "E3", "C3"]}
KO_GAMES = {
    "moves": {"size": 5, "moves": KO},
    "small letters": {"size": 5, "moves": [move.lower() for move in KO]},
    "colours": {"size": 5, "moves": [f"{'BW'[i % 2]} {move}" for i, move in enumerate(KO)]},
    "packed": {"width": 5, "height": 5, "packed_moves": [points(5, 5).index(move) for move in KO]},
    "lists": {"size": 5, "position": BEFORE_KO, "moves": ["D3"]},
    "rows": {
        "position": {"rows": [". . . . .", "..XO.", ".XO.O", "..XO.", "X...."]},
        "moves": ["D3"],
    },
    "sgf": {"sgf": sgf(5, KO, "PB[聂卫平]")},
    "shift-jis": {"sgf_bytes": sgf(5, KO, "PB[可能]CA[Shift_JIS]").encode("shift_jis")},
    "utf-16": {"sgf_bytes": sgf(5, KO).encode("utf-16")},
}


@pytest.mark.parametrize("game", KO_GAMES.values(), ids=KO_GAMES)
def test_every_form_of_a_game_gets_the_same_answers(server, protos, game):
    checked = server.call("CheckGame", game=game)
    assert checked.legal
    assert not checked.over
    assert checked.stones == protos.Tally(black=5, white=3)
    assert checked.position == protos.Position(
        rows=KO_ROWS, to_move="COLOR_WHITE", captured_by={"black": 1}
    )

    assert server.call("CheckMove", game=game, move="C3").illegal.reason == protos.REASON_KO

    empty = [
        point for point, stone in zip(points(5, 5), "".join(KO_ROWS), strict=True) if stone == "."
    ]
    empty.remove("C3")
    assert server.call("ListLegalMoves", game=game).moves == [*empty, "pass"]

    count = server.call("Score", game=game, dead_stones="DEAD_STONES_GIVEN")
    assert (count.black.area, count.white.area, count.result) == (6, 3, "W+4.5")


def test_a_legal_move_says_what_it_captures(server):
    answer = server.call("CheckMove", game={"size": 5, "moves": KO[:-1]}, move="d3")
    assert answer.legal
    assert not answer.HasField("illegal")
    assert (answer.captured, answer.self_captured) == (["C3"], [])


@pytest.mark.parametrize("rules", [{"rules": "new-zealand"}, {"options": {"suicide": True}}])
def test_an_allowed_suicide_says_what_comes_off(server, rules):
    answer = server.call("CheckMove", game={"size": 5, "moves": SUICIDE[:-1], **rules}, move="A2")
    assert answer.legal
    assert (answer.captured, answer.self_captured) == ([], ["A2", "A1"])


@pytest.mark.parametrize(
    ("size", "moves", "reason", "color", "details"),
    [
        (9, ["E5", "E5"], "OCCUPIED", "WHITE", {"stones": ["E5"]}),
        (5, SUICIDE, "SUICIDE", "BLACK", {"stones": ["A2", "A1"]}),
        (5, [*KO, "C3"], "KO", "WHITE", {"stones": ["D3"], "repeats_move": 8}),
        (2, CYCLE, "SUPERKO", "BLACK", {"repeats_move": 1}),
        (9, ["K10"], "OFF_BOARD", "BLACK", {}),
        (9, ["E5", "B C3"], "OUT_OF_TURN", "BLACK", {}),
        (9, ["pass", "pass", "E5"], "GAME_OVER", "BLACK", {}),
    ],
)
def test_an_illegal_move_is_an_answer(server, protos, size, moves, reason, color, details):
    asked = server.call("CheckMove", game={"size": size, "moves": moves[:-1]}, move=moves[-1])
    assert asked.HasField("legal")
    assert not asked.legal
    point = moves[-1].split()[-1]
    assert f"move {len(moves)} ({color.title()} {point})" in asked.illegal.message
    assert asked.illegal == protos.IllegalMove(
        move_number=len(moves),
        color=f"COLOR_{color}",
        point=point,
        reason=f"REASON_{reason}",
        message=asked.illegal.message,
        **details,
    )

    # Inside a game, every call reports it in place of its own answer.
    game = {"size": size, "moves": [*moves, "pass"]}
    for method, fields, absent in [
        ("CheckMove", {"move": "pass"}, "legal"),
        ("CheckGame", {}, "legal"),
        ("ListLegalMoves", {}, "moves"),
        ("ListChains", {}, "chains"),
        ("Score", {}, "result"),
    ]:
        answer = server.call(method, game=game, **fields)
        assert answer.illegal == asked.illegal, method
        assert not getattr(answer, absent), method


def test_the_starting_position_is_move_0(server):
    game = {"size": 5, "position": BEFORE_KO, "moves": ["D3"]}
    illegal = server.call("CheckMove", game=game, move="C3").illegal
    assert illegal.HasField("repeats_move")
    assert illegal.repeats_move == 0


def test_no_move_follows_the_move_limit(server, protos):
    game = {"size": 9, "packed_moves": [81] * 20_000, "free_turns": True}
    assert server.call("CheckGame", game=game).legal
    assert server.call("CheckMove", game=game, move="E5").illegal.reason == protos.REASON_MOVE_LIMIT


def test_two_passes_end_play_unless_turns_are_free(server):
    game = {"size": 9, "moves": ["E5", "pass", "pass"]}
    checked = server.call("CheckGame", game=game)
    assert (checked.legal, checked.over, checked.moves) == (True, True, 3)
    assert server.call("ListLegalMoves", game=game).moves == []
    free = game | {"free_turns": True}
    assert len(server.call("ListLegalMoves", game=free).moves) == 81
    assert server.call("CheckMove", game=free, move="B C3").legal


def test_packed_moves_on_a_rectangle(server, protos):
    game = {"width": 3, "height": 2, "packed_moves": [2, 6, 3]}
    assert server.call("CheckGame", game=game).position.rows == ["..B", "B.."]
    answer = server.call("ListLegalMoves", game=game, packed=True)
    assert (answer.packed_moves, answer.moves) == ([0, 1, 4, 5, 6], [])
    assert answer.to_move == protos.COLOR_WHITE


def test_fixed_handicap_stones_are_placed_and_white_starts(server, protos):
    answer = server.call("CheckGame", game={"size": 9, "rules": "japanese", "handicap": 2})
    assert (answer.position.rows[2], answer.position.rows[6]) == ("......B..", "..B......")
    assert answer.position.to_move == protos.COLOR_WHITE
    assert (answer.terms.handicap, answer.terms.komi) == (2, 0.5)


def test_free_handicap_stones_are_the_first_moves(server, protos):
    moves = ["A1", "B1", "C1", "E5"]
    games = [{"size": 9, "handicap": 3, "moves": moves[:played]} for played in range(5)]
    turns = [server.call("ListLegalMoves", game=game).to_move for game in games]
    assert turns == [protos.COLOR_BLACK] * 3 + [protos.COLOR_WHITE, protos.COLOR_BLACK]
    count = server.call("Score", game=games[-1], dead_stones="DEAD_STONES_GIVEN")
    assert (count.black.area, count.white.compensation, count.white.komi) == (3, 3, 0)


def test_defaults_are_echoed_and_warned_of(server):
    answer = server.call("CheckGame", game={})
    terms = answer.terms
    assert (terms.width, terms.height, terms.rules.name, terms.komi) == (19, 19, "chinese", 7.5)
    assert answer.warnings == ["no rules given: using chinese", "no komi given: using 7.5"]


def test_fields_override_the_sgf_and_zero_is_a_komi(server, protos):
    game = {"sgf": finished("RU[Japanese]KM[6.5]")}
    assert server.call("Score", game=game).result == "W+4.5"
    assert server.call("Score", game=game | {"komi": 0}).result == "B+2"
    assert server.call("Score", game=game | {"rules": "chinese"}).result == "W+1.5"
    count = server.call("Score", game=game | {"options": {"counting": "COUNTING_AREA"}})
    assert (count.result, count.terms.rules.name) == ("W+1.5", "custom")
    assert count.terms.rules.options.repetition == protos.REPETITION_SIMPLE


def test_a_count_by_area(server, protos):
    count = server.call("Score", game=FINISHED)
    assert (count.result, count.winner, count.margin) == ("W+2.5", protos.COLOR_WHITE, 2.5)
    assert (count.black.area, count.black.total) == (15, 15)
    assert (count.white.area, count.white.komi, count.white.total) == (10, 7.5, 17.5)
    assert count.white.sum == "10 area + 7.5 komi = 17.5"
    assert count.sum_in_stones == "15 − 3¾ − 12½: White by 1¼"
    assert (count.dead, count.owner) == (["A3"], ["BBBWW"] * 5)
    assert (count.settled, count.unsettled) == (True, [])
    assert {
        status.chain.stones[0]: (status.life, status.confidence) for status in count.chains
    } == {
        "B5": (protos.LIFE_ALIVE, 1),
        "D5": (protos.LIFE_ALIVE, 1),
        "A3": (protos.LIFE_DEAD, 1),
    }


def test_a_count_by_territory_adds_the_prisoners_given(server):
    position = {"rows": FINISHED_ROWS, "captured_by": {"black": 9, "white": 2}}
    count = server.call("Score", game={"position": position, "rules": "japanese"})
    assert (count.black.territory, count.black.prisoners, count.black.total) == (4, 10, 14)
    assert (count.white.territory, count.white.prisoners, count.white.total) == (3, 2, 11.5)
    assert (count.result, count.sum_in_stones) == ("B+2.5", "")


def test_a_draw_has_no_winner(server, protos):
    count = server.call("Score", game=FINISHED | {"komi": 5})
    assert (count.result, count.winner, count.margin) == ("0", protos.COLOR_UNSPECIFIED, 0)


@pytest.mark.parametrize(
    ("fields", "dead"),
    [
        ({"game": FINISHED, "dead_stones": "DEAD_STONES_GIVEN"}, 0),
        ({"game": FINISHED, "dead": ["e2"]}, 7),
        ({"game": {"sgf": finished("TB[aa][ae]")}}, 0),
        ({"game": {"sgf": finished("TB[aa][ae]")}, "dead_stones": "DEAD_STONES_AUTO"}, 1),
    ],
)
def test_where_the_dead_stones_come_from(server, fields, dead):
    assert len(server.call("Score", **fields).dead) == dead


def test_an_unfinished_game_says_so(server):
    count = server.call("Score", game={"size": 9, "moves": ["C3", "G7"]})
    assert count.result
    assert count.HasField("settled")
    assert not count.settled
    assert "E5" in count.unsettled


@pytest.mark.parametrize("method", ["CheckGame", "Score"])
def test_a_picture_only_when_asked(server, method):
    assert server.call(method, game=FINISHED).svg == ""
    assert ElementTree.fromstring(server.call(method, game=FINISHED, svg=True).svg).tag.endswith(
        "svg"
    )


def test_chains_and_their_liberties(server, protos):
    def chains(**fields):
        return [
            report.chain for report in server.call("ListChains", game=FINISHED, **fields).chains
        ]

    black, white, lone = chains()
    assert (black.color, len(black.stones)) == (protos.COLOR_BLACK, 11)
    assert (black.liberties, white.liberties) == (["A5", "B3", "A1"], ["E5", "E3", "E1"])
    assert lone == protos.Chain(color="COLOR_WHITE", stones=["A3"], liberties=["B3"])
    assert chains(in_atari=True) == [lone]
    assert chains(points=["D1", "D2", "A5"]) == [white]


def test_a_ladder_works_until_it_is_broken(server, protos):
    def game(*white):
        return {"size": 9, "position": {"black": ["D5", "E6", "F4"], "white": ["E5", *white]}}

    def read(*white):
        return server.call("ListChains", game=game(*white), points=["E5"], ladders=True).chains[0]

    works = read()
    assert works.ladder == protos.LADDER_CAPTURED
    chased = server.call("CheckGame", game=game() | {"moves": works.ladder_moves})
    assert chased.legal
    assert chased.stones.white == 0
    assert read("C3", "G7").ladder == protos.LADDER_ESCAPES


def test_rule_sets(server, protos):
    def summary(rules):
        options = rules.options
        assert len(options.ListFields()) == len(options.DESCRIPTOR.fields), "every option is set"
        return (
            rules.name,
            protos.Repetition.Name(options.repetition).removeprefix("REPETITION_"),
            options.suicide,
            protos.Counting.Name(options.counting).removeprefix("COUNTING_"),
            rules.default_komi,
            protos.Compensation.Name(options.compensation).removeprefix("COMPENSATION_"),
        )

    rule_sets = server.call("ListRuleSets").rule_sets
    assert [summary(rules) for rules in rule_sets] == [
        ("chinese", "POSITIONAL", False, "AREA", 7.5, "EVERY_STONE"),
        ("chinese-tournament", "POSITIONAL", False, "AREA", 7.5, "EVERY_STONE"),
        ("japanese", "SIMPLE", False, "TERRITORY", 6.5, "NONE"),
        ("korean", "SIMPLE", False, "TERRITORY", 6.5, "NONE"),
        ("aga", "SITUATIONAL", False, "AREA", 7.5, "ALL_BUT_ONE"),
        ("new-zealand", "SITUATIONAL", True, "AREA", 7, "NONE"),
        ("tromp-taylor", "POSITIONAL", True, "AREA", 7.5, "NONE"),
        ("ing", "SITUATIONAL", True, "AREA", 8, "EVERY_STONE"),
        ("stone", "SIMPLE", False, "AREA", 0, "NONE"),
    ]
    for rules in rule_sets:
        assert server.call("CheckGame", game={"rules": rules.name}).terms.rules == rules


QUESTIONS = [
    ("CheckMove", "check_move", {"game": KO_GAMES["moves"], "move": "C3"}),
    ("Score", "score", {"game": FINISHED}),
    ("ListLegalMoves", "list_legal_moves", {"game": KO_GAMES["sgf"]}),
    ("ListChains", "list_chains", {"game": FINISHED, "ladders": True}),
    ("CheckGame", "check_game", {"game": KO_GAMES["packed"]}),
]


@pytest.fixture
def asked_alone(server, protos):
    """One question of each kind, and the answers that calls of their own get."""
    return (
        [{"id": method, kind: fields} for method, kind, fields in QUESTIONS],
        [
            protos.Answer(id=method, **{kind: server.call(method, **fields)})
            for method, kind, fields in QUESTIONS
        ],
    )


def test_a_batch_answers_as_single_calls_do(server, asked_alone):
    questions, answers = asked_alone
    assert list(server.call("AskBatch", questions=questions * 20).answers) == answers * 20
    assert list(server.call("AskBatch").answers) == []


def test_a_stream_answers_each_question_before_the_next_is_sent(server, asked_alone):
    with server.stream() as stream:
        for question, answer in zip(*asked_alone, strict=True):
            assert stream.ask(**question) == answer
        assert stream.finish() == grpc.StatusCode.OK


def test_a_stream_keeps_its_order_when_questions_do_not_wait(server, protos, asked_alone):
    questions, answers = asked_alone
    requests = (protos.AskStreamRequest(question=question) for question in questions * 50)
    responses = server.stub.AskStream(requests, timeout=PATIENCE)
    assert [response.answer for response in responses] == answers * 50


def test_callers_at_once_each_get_their_own_answer(start_server):
    # By default, a count that waits half a second for a core is refused.
    server = start_server("--max-wait-seconds", PATIENCE)

    def komi_echoed(komi):
        return server.call("Score", game=FINISHED | {"komi": komi}).white.komi

    with ThreadPoolExecutor(8) as callers:
        assert list(callers.map(komi_echoed, range(64))) == list(range(64))


def test_a_files_tree_is_read_and_any_line_of_it_can_be_asked_about(server):
    sgf = "(;SZ[5]EV[Cup];B[cc]C[Mine](;W[dd])(;W[bb]LB[aa:1];B[ba]))"
    tree = server.call("ReadRecord", game={"sgf": sgf})
    assert [(it.parent, it.move) for it in tree.nodes[1:]] == [
        (0, "C3"),
        (1, "D2"),
        (1, "B4"),
        (3, "B5"),
    ]
    assert (tree.info["EV"], tree.nodes[1].comment, tree.nodes[3].marks[0].point) == (
        "Cup",
        "Mine",
        "A5",
    )
    tried = server.call("CheckGame", game={"sgf": sgf, "sgf_node": 3, "more_moves": ["E1", "B4"]})
    assert (tried.illegal.move_number, tried.last_move) == (4, "E1")
    assert len(server.call("ReadRecord", game={"moves": ["A1", "pass"]}).nodes) == 3
