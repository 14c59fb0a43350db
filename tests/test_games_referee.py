"""Games that are moved in, the referee's and the operator's tools, and the whole record."""

import datetime as dt

import pytest
from sgfmill import sgf

from programs import wait_for
from refereeing import FINISHED, Table, call, fails
from scraping import Scrape

BYO_YOMI = {"kind": "CLOCK_KIND_JAPANESE", "main_seconds": 600, "periods": 3, "period_seconds": 300}
KO = "(;SZ[5]RU[Japanese]KM[0.5];B[ba];W[ca];B[ab];W[db];B[bc];W[cc];B[ee];W[bb];B[cb])"


def test_a_live_game_moves_in_with_its_terms_its_ko_and_its_clocks(start_server, database):
    clocks = {
        "first_clock": {"main_seconds": 100},
        "second_clock": {"period_seconds": 200, "periods": 2},
    }
    table = Table.started(
        start_server("--db", database), {"sgf": KO}, settings={"time": BYO_YOMI}, **clocks
    )
    table.server = start_server("--db", database)
    state = table.state()
    settings, (black, white) = state.settings, [player.clock for player in state.players]
    assert (settings.width, settings.rules, settings.komi, state.move_count) == (
        5,
        "japanese",
        0.5,
        9,
    )
    assert (black.main_seconds, black.periods, white.periods, white.running) == (100, 3, 2, True)
    assert 100 < white.period_seconds <= 200
    assert "ko" in table.act("white", "Play", move_number=10, move="B4").illegal.message
    assert table.events()[0].started.moves == table.get().moves


CANADIAN = {"kind": "CLOCK_KIND_CANADIAN", "main_seconds": 600, "stones": 25, "period_seconds": 300}
TIMED = "(;SZ[9];B[aa]BL[590];W[bb]WL[580];B[cc]BL[ 70.5 ];W[dd]WL[40]OW[2](;C[now])(;B[ee]BL[1]))"


@pytest.mark.parametrize(
    ("time", "start", "more", "clocks"),
    [
        (BYO_YOMI, {}, {}, [(70.5, 300, 3), (0, 300, 2)]),
        (CANADIAN, {}, {}, [(70.5, 300, 25), (0, 40, 2)]),
        (BYO_YOMI, {"first_moves": 2, "more_moves": ["J1"]}, {}, [(590, 300, 3), (580, 300, 3)]),
        (BYO_YOMI, {"sgf_node": 6}, {}, [(1, 300, 3), (0, 300, 2)]),
        (BYO_YOMI, {}, {"first_clock": {"main_seconds": 5}}, [(5, 300, 3), (0, 300, 2)]),
    ],
)
def test_a_record_brings_its_own_clocks(server, time, start, more, clocks):
    start = {"sgf": TIMED, **start}
    game = call(server, "CreateGame", start=start, settings={"time": time}, **more).game
    started = Table.of(server, game.game_id, {}).events()[0].started
    assert [
        (it.main_millis / 1000, it.period_millis / 1000, it.periods + it.stones)
        for it in (started.first_clock, started.second_clock)
    ] == clocks


def test_a_position_is_counted_with_its_prisoners_here_and_from_its_export(server):
    position = {"rows": [".XO.."] * 5, "captured_by": {"black": 9}, "to_move": "COLOR_WHITE"}
    table = Table.started(
        server, {"position": position}, settings={"rules": "japanese", "komi": 0.5}
    )
    table.play("pass pass")
    table.act("black", "MarkDead", stones=["B1", "C1"], alive=True)
    marking = table.state().agreement.marking
    results = [
        table.act(who, "AcceptCount", marking=marking).game.result for who in ("black", "white")
    ]
    assert results[1] == server.call("Score", game={"sgf": table.sgf()}).result == "B+3.5"


def test_a_record_that_ends_in_two_passes_begins_with_its_count(server):
    table = Table.started(server, {"moves": FINISHED.split()}, settings={"size": 5})
    wait_for(lambda: table.state().agreement.proposed, "the proposal")
    assert list(table.state().agreement.count.dead) == ["A1"]


def test_the_settings_come_before_the_terms_of_a_start(server):
    record = Table(server, rules="new-zealand").get().record
    assert Table.started(server, record).state().settings.rules == "new-zealand"
    assert Table.started(server, record, settings={"rules": "aga"}).state().settings.rules == "aga"
    taxed = Table.started(server, record, settings={"options": {"group_tax": True}}).state()
    assert (taxed.settings.options.group_tax, taxed.settings.options.suicide) == (True, True)


def test_a_handicap_that_has_no_star_points_is_kept(server):
    state = Table.started(server, {"sgf": "(;SZ[5]RU[Japanese]HA[2]AB[aa][ee];W[cc])"}).state()
    assert (state.settings.handicap, state.settings.komi, state.position.rows[0][0]) == (
        2,
        0.5,
        "B",
    )


@pytest.mark.parametrize(
    ("words", "start", "more"),
    [
        ("start: move 2", {"moves": ["C3", "C3"]}, {}),
        ("start.sgf", {"sgf": "no game"}, {}),
        ("start: its board is 5x5", {"sgf": KO}, {"settings": {"size": 9}}),
        ("2000 moves", {"moves": ["pass"] * 2001, "free_turns": True}, {}),
        ("first_clock: this seat has no clock", {}, {"first_clock": {"main_seconds": 1}}),
        (
            "start: its time for Black cannot be used",
            {"sgf": "(;B[aa]BL[20]OB[26])"},
            {"settings": {"time": CANADIAN}},
        ),
        ("second_clock.main_seconds", {}, {"second_clock": {"main_seconds": -1}}),
        ("settings.lag_seconds", {}, {"settings": {"lag_seconds": 61}}),
        ("settings.second_time", {}, {"settings": {"second_time": {"kind": "CLOCK_KIND_FISCHER"}}}),
    ],
)
def test_what_cannot_be_started_is_named(server, words, start, more):
    with fails("INVALID_ARGUMENT", words):
        Table.started(server, start, **more)


def test_a_game_that_was_lost_on_time_goes_on_and_is_open_again(start_server, database):
    server = start_server("--db", database)
    table = Table(server, second_time={"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 0.05})
    table.play("C3")
    wait_for(lambda: table.state().result == "B+T", "the flag")
    more = {"color": "COLOR_WHITE", "add_seconds": 600, "reason": 'the "line" was down'}
    with fails("PERMISSION_DENIED"):
        table.act("white", "AdjustClock", continue_game=True, **more)
    with fails("FAILED_PRECONDITION", "continue"):
        table.act("referee", "AdjustClock", **more)
    for _ in range(2):
        table.act("referee", "AdjustClock", continue_game=True, request_id="once", **more)
    wait_for(lambda: Scrape(server.metrics_url).total("tianyuan_games_open") == 1, "the count")

    table.server = start_server("--db", database)
    state = table.play("B2")
    assert (state.result, state.players[0].HasField("clock")) == ("", False)
    assert 500 < state.players[1].clock.main_seconds <= 600
    assert [game.result for game in call(table.server, "ListGames", over=False).games] == [""]
    assert "The result B+T is withdrawn" in table.sgf()
    logged = [
        (it["message"], it.get("result") or it.get("reason"))
        for it in server.logs()
        if "game" in it
    ]
    assert {it["game"] for it in server.logs() if "game" in it} == {table.id[:8]}
    assert logged[:2] == [
        ("a game has its result", "B+T"),
        ("the referee has adjusted a clock", more["reason"]),
    ]


def test_a_lost_token_is_replaced_on_every_replica_and_a_late_repeat_does_not_bring_it_back(
    start_server, database
):
    server, other = [start_server("--db", database) for _ in range(2)]
    table = Table(server)

    def reissue(request_id, role="ROLE_BLACK"):
        return call(other, "ReissueToken", game_id=table.id, role=role, request_id=request_id).token

    first, again, second = [reissue(letter * 16) for letter in "aab"]
    assert first == again != second
    with fails("FAILED_PRECONDITION", "reissued again"):
        reissue("a" * 16)
    for lost in (table.tokens["black"], first):
        with fails("PERMISSION_DENIED"):
            table.act("black", "Pass", move_number=1, token=lost)
    table.tokens |= {"black": second, "referee": reissue("", "ROLE_REFEREE")}
    table.server = start_server("--db", database)
    assert table.play("C3 B2").move_count == 2
    assert table.act("referee", "Suspend").game.waits_for_referee
    assert not any(event.token_reissued.token_hash for event in table.events())
    with fails("INVALID_ARGUMENT", "role"):
        call(server, "ReissueToken", game_id=Table(server, no_referee=True).id, role="ROLE_REFEREE")


def test_sgfmill_reads_the_whole_record(server):
    labels = {"tournament": "天元 ] cup", "round": "3"}
    details = {"labels": labels, "first": {"rank": "3d"}, "second": {"rank": "1k"}}
    today = dt.datetime.now(dt.UTC).date()
    table = Table(server, details=details, time=BYO_YOMI, colors="COLOR_CHOICE_FIRST_IS_WHITE")
    table.act("second", "Play", move_number=1, move="C3")
    ruling = {
        "number": 1,
        "incident": "INCIDENT_MOVED_STONE",
        "against": "COLOR_BLACK",
        "reason": "\\]",
    }
    table.act("referee", "Rule", ruling=ruling)
    root, move = sgf.Sgf_game.from_bytes(table.sgf().encode()).get_main_sequence()
    info = [root.get(name) for name in ("EV", "RO", "BR", "WR", "TM", "OT")]
    assert info == ["天元 ] cup", "3", "1k", "3d", 600, "3x300 byo-yomi"]
    assert (dt.date.fromisoformat(root.get("DT")) - today).days in (0, 1)
    assert move.get("BL") == table.state().players[1].clock.main_seconds
    assert move.get("C") == "Ruling 1 (moved stone, Black): warning. Reason: \\]"
