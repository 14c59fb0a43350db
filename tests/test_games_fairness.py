"""No game is decided by silence, a repeated request or an undo. These run on each database."""

import random
import uuid

import grpc
import pytest

from programs import wait_for
from refereeing import FINISHED, Table, call, fails

SEVEN_BY_FIVE = {"size": None, "width": 7, "height": 5, "komi": 0.5}
FISCHER = {"kind": "CLOCK_KIND_FISCHER", "main_seconds": 60, "increment_seconds": 30}
REFUSALS = {"FAILED_PRECONDITION", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"}
OTHER = {"number": 1, "incident": "INCIDENT_OTHER", "reason": "seen by the referee"}


def undo(table, asker="black", other="white"):
    number = table.state().move_count
    table.act(asker, "RequestUndo", move_number=number)
    return table.act(other, "AnswerUndo", move_number=number, consent=True).game


def test_stalling_does_not_overturn_the_referees_mark(game_server):
    table = Table(game_server, counting_seconds=2, **SEVEN_BY_FIVE)
    table.play("D5 B5 D4 E5 A3 E4 B3 E3 C3 F3 D3 G3 D2 E2 D1 E1 pass pass")
    marked = table.act("referee", "MarkDead", stones=["B5"], alive=True).game
    # White is not to move, so this acceptance is early.
    table.act("white", "AcceptCount", marking=marked.agreement.marking)
    assert wait_for(lambda: table.state().result, "the deadline") == "W+2.5"


def test_an_opening_is_not_counted_at_the_deadline(game_server, protos):
    table = Table(game_server, size=19, counting_seconds=0.2)
    table.play("Q16 D4 Q4 pass pass")
    wait_for(lambda: table.state().phase != protos.PHASE_COUNTING, "the deadline")
    assert table.play("pass pass").result == ""
    assert wait_for(lambda: table.state().result, "the second deadline") == "Void"


def test_the_proposal_shows_the_doubts_that_score_does(game_server):
    table = Table(game_server, **SEVEN_BY_FIVE)
    table.play("D5 E5 D4 E4 D3 E3 D2 E2 D1 E1 pass B3 pass pass")
    count = table.state().agreement.count
    score = game_server.call("Score", game=table.get().record)
    assert (count.settled, count.unsettled, count.chains) == (False, score.unsettled, score.chains)


def test_the_defaults_fit_the_clock_and_the_tournament(game_server):
    week = {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 7 * 24 * 3600}
    settings = Table(game_server, time=week, tournament=True).state().settings
    assert (settings.counting_seconds, settings.rules) == (42 * 3600, "chinese-tournament")


def test_a_game_that_the_referee_stopped_stays_open_and_its_timers_come_back(game_server):
    names = (str(uuid.uuid4()), "Bo")
    stopped = Table(game_server, names, idle_seconds=1)
    stopped.act("referee", "Suspend")
    idle = Table(game_server, names, idle_seconds=1.5)

    def over():
        return {
            it.game_id for it in call(game_server, "ListGames", player=names[0], over=True).games
        }

    assert wait_for(over, "the other game's end") == {idle.id}
    assert stopped.state().waits_for_referee
    stopped.act("referee", "Reopen")
    wait_for(lambda: stopped.id in over(), "its own end")


def test_under_japanese_rules_the_opponent_moves_first_and_the_record_goes_on(game_server, protos):
    table = Table(game_server, rules="japanese")
    table.play(FINISHED)
    resumed = table.act("white", "ResumePlay", move_number=15).game
    legal = game_server.call("ListLegalMoves", game=table.get().record)
    assert resumed.position.to_move == legal.to_move == protos.COLOR_BLACK
    assert "A2" in legal.moves


def test_undos_earn_no_time_and_a_late_move_is_not_played_again(game_server):
    table = Table(game_server, time=FISCHER)
    for turn in range(3):
        table.act("black", "Play", move_number=1, move="C3", request_id=str(turn))
        assert undo(table).players[0].clock.main_seconds <= 60
    late = table.act("black", "Play", move_number=1, move="C3", request_id="0")
    assert late.game.move_count == 0
    assert not any(event.HasField("request") for event in table.events())
    # An id that is used twice by mistake loses no move.
    assert table.act("black", "Play", move_number=1, move="D3", request_id="0").game.move_count == 1


def test_a_player_keeps_the_name(game_server):
    with fails("FAILED_PRECONDITION", "name"):
        Table(game_server).act("black", "JoinGame", name="Somebody else")


def test_a_game_is_created_once_for_a_request_id(start_server, database):
    request = {"first_name": "Ann", "second_name": "Bo", "request_id": str(uuid.uuid4())}
    first = call(start_server("--db", database), "CreateGame", **request)
    other = start_server("--db", database)
    again = call(other, "CreateGame", **request)
    for answer in (first, again):
        answer.game.ClearField("seconds_to_deadline")
    assert (again, len(call(other, "ListGames").games)) == (first, 1)
    with fails("ALREADY_EXISTS"):
        call(other, "CreateGame", **request | {"first_name": "Eve"})
    with fails("INVALID_ARGUMENT", "request_id"):
        call(other, "CreateGame", request_id="1")


def test_the_referee_forfeits_an_absent_player_and_corrects_a_result(game_server):
    names = (str(uuid.uuid4()),)
    table = Table(game_server, names, colors="COLOR_CHOICE_LOT")
    watcher = table.watch(past_end=True)
    next(watcher)
    forfeit = OTHER | {"decision": "DECISION_LOSS", "against_seat": "SEAT_SECOND"}
    assert table.act("referee", "Rule", ruling=forfeit).game.result == "B+F"
    assert next(watcher).game.result == "B+F"
    table.act("referee", "Rule", ruling=OTHER | {"number": 2, "result": "W+0.5"})
    assert next(watcher).game.result == "W+0.5"
    assert call(game_server, "ListGames", player=names[0]).games[0].result == "W+0.5"
    watcher.cancel()


def draw_request(rng, state, protos):
    """Who calls what, for a game in this state."""
    last, mover = state.move_count, ("black", "white")[state.position.to_move - 1]
    anybody, point = rng.choice(["black", "white"]), rng.choice("ABCD") + rng.choice("123")
    if state.phase == protos.PHASE_COUNTING:
        resume = (rng.choice([anybody, "referee"]), "ResumePlay", {"move_number": last})
        return rng.choice([resume, (anybody, "MarkDead", {"stones": [point], "alive": True})])
    if state.phase == protos.PHASE_SUSPENDED:
        return "referee", "Reopen", {}
    move = {"move_number": last + 1, "move": rng.choice([point, point, "pass"])}
    others = [
        (anybody, "RequestUndo", {"move_number": last}),
        (anybody, "AnswerUndo", {"move_number": last, "consent": True}),
        ("referee", "Suspend", {}),
    ]
    return rng.choices([(mover, "Play", move), *others], [6, 4, 4, 0.5])[0]


@pytest.mark.parametrize(
    "terms", [{"rules": "japanese"}, {"tournament": True}, {"handicap": 2}], ids=str
)
def test_random_calls_with_late_repeats_and_restarts(start_server, database, protos, terms):
    rng, granted = random.Random(0), []
    board = {"size": None, "width": 4, "height": 3, "time": FISCHER}
    table = Table(start_server("--db", database), **board, **terms)
    for step in range(300):
        before = table.state()
        if step % 100 == 50:
            table.server.process.kill()
            table.server = start_server("--db", database)
        if granted and rng.random() < 0.3:
            who, method, fields = rng.choice(granted[-12:])
            assert table.act(who, method, **fields).game.event_count == before.event_count
            continue
        who, method, fields = draw_request(rng, before, protos)
        fields |= {"request_id": str(step)}
        try:
            after = table.act(who, method, **fields).game
        except grpc.RpcError as error:
            if error.code().name not in REFUSALS:
                raise
            continue
        granted += [(who, method, fields)] * (after.event_count > before.event_count)

        got = table.get()
        checked = table.server.call("CheckGame", game=got.record)
        assert (checked.legal, checked.position) == (True, got.game.position)
        assert checked.over == got.game.HasField("agreement")
        for player, letter in zip(got.game.players, "BW", strict=True):
            standing = sum(move.startswith(letter) for move in got.moves)
            assert player.clock.main_seconds <= 60 + 30 * standing
    assert len(granted) > 30
