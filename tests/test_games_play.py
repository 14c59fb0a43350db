"""Whole games over gRPC, on each database. The rules crate tests the referee's own logic."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from sgfmill import sgf

from programs import verdict, wait_for
from refereeing import FINISHED, Table, call, fails

KO = "B2 C2 A3 D3 B4 C4 E1 B3 C3"


def test_a_game_is_played_counted_agreed_and_exported(game_server, protos):
    table = Table(game_server, names=("Ann ]\\ 安", "<script>"), komi=0.5)
    state = table.play(FINISHED)
    agreement = state.agreement
    assert (state.phase, agreement.proposed) == (protos.PHASE_COUNTING, True)
    assert (agreement.count.dead, agreement.count.result) == (["A1"], "B+4.5")

    assert table.act("white", "AcceptCount", marking=agreement.marking).game.players[1].accepted
    changed = table.act("black", "MarkDead", stones=["D3"]).game
    assert not changed.players[1].accepted
    with fails("ABORTED", "the dead stones have changed"):
        table.act("white", "AcceptCount", marking=agreement.marking)
    marking = table.act("white", "MarkDead", stones=["d1"], alive=True).game.agreement.marking
    table.act("white", "AcceptCount", marking=marking)
    state = table.act("black", "AcceptCount", marking=marking).game
    assert (state.result, state.ending) == ("B+4.5", protos.ENDING_COUNT)

    read = sgf.Sgf_game.from_string(table.sgf())
    assert [read.get_player_name(color) for color in "bw"] == ["Ann ]\\ 安", "<script>"]
    assert (read.get_root().get("RE"), len(read.get_main_sequence())) == ("B+4.5", 16)
    assert verdict("score", "-", stdin=table.sgf())["result"] == "B+4.5"
    assert game_server.call("Score", game=table.get().record).result == "B+4.5"


def continued_after_a_loss_on_time(server, fischer):
    late = {"settings": {"time": fischer}, "second_clock": {"main_seconds": 0.01}}
    moved_in = Table.started(server, {"size": 5, "moves": ["C3"]}, **late)
    wait_for(lambda: moved_in.state().result, "the flag")
    more = {"clock": {"main_seconds": 90}, "continue_game": True}
    moved_in.act("referee", "AdjustClock", color="COLOR_WHITE", **more)
    moved_in.act("referee", "Suspend")
    call(server, "ReissueToken", game_id=moved_in.id, role="ROLE_WHITE")
    return moved_in


def test_every_kind_of_event_is_the_same_after_a_restart(start_server, database, protos):
    server = start_server("--db", database)
    fischer = {"kind": "CLOCK_KIND_FISCHER", "main_seconds": 600, "increment_seconds": 5}
    casual = Table(server, names=("Ann",), colors="COLOR_CHOICE_NIGIRI", time=fischer)
    casual.act("second", "JoinGame", name="Bo")
    casual.act("first", "HideStones", stones=7)
    assert casual.act("second", "GuessStones", odd=False).game.players[0].color == 1
    casual.play("A5")
    casual.act("black", "RequestUndo", move_number=1)
    assert casual.act("white", "AnswerUndo", move_number=1, consent=True).game.move_count == 0
    casual.play(FINISHED)
    casual.act("black", "MarkDead", stones=["A1"], alive=True)
    casual.act("white", "AcceptCount", marking=casual.state().agreement.marking)
    casual.act("black", "ResumePlay", move_number=15)
    for who in ("black", "white"):
        stone = {"from_point": "A1", "to_point": "A5", "leave": True}
        casual.act(who, "AgreeDisplacement", displacement=stone)
    casual.act("white", "Resign")

    strict = Table(server, tournament=True, rules="chinese-tournament")
    strict.play(KO)
    assert strict.act("white", "Play", move_number=10, move="B3").foul == protos.FOUL_KO
    moved = {"number": 1, "incident": "INCIDENT_MOVED_STONE", "against": "COLOR_BLACK"}
    warned = strict.act("referee", "Rule", ruling=moved).game
    strict.act("black", "Appeal", event_number=warned.minutes[-1].number, reason="It slipped")
    strict.act("referee", "Reopen", request_id="it is open already")
    strict.act("referee", "Adjourn")
    strict.act("black", "SealMove", move_number=11, move="E5")

    # Three kos, each in its own three rows.
    cycle = Table(server, size=9, rules="japanese")
    black, white = "B9 A8 B7 B6 A5 B4 C5 B3 A2 B1 J1", "C9 D8 C7 C6 D5 C4 C3 D2 C1 B8 B2"
    for pair in zip(black.split(), white.split(), strict=True):
        cycle.play(" ".join(pair))
    assert cycle.play("C8 B5 C2 B8 C5 B2").in_cycle

    referred = Table(server, size=19, tournament=True, counting_seconds=0.01)
    referred.play("pass pass")
    wait_for(lambda: referred.state().phase == protos.PHASE_PLAYING, "play to resume")
    referred.play("pass pass")
    wait_for(lambda: referred.state().waits_for_referee, "the count to be referred")

    def seen(table):
        state = table.state()
        state.ClearField("seconds_to_deadline")
        return state, table.events(), table.sgf()

    tables = (casual, strict, cycle, referred, continued_after_a_loss_on_time(server, fischer))
    before = [seen(table) for table in tables]
    kinds = {event.WhichOneof("kind") for _, events, _ in before for event in events}
    assert kinds == {field.name for field in protos.GameEvent.DESCRIPTOR.oneofs[0].fields}
    server.process.kill()
    server = start_server("--db", database)
    for table in tables:
        table.server = server
    assert [seen(table) for table in tables] == before
    assert strict.act("referee", "Reopen").game.last_move == "E5"


def test_an_illegal_move_in_a_casual_game_is_an_answer(game_server, protos):
    table = Table(game_server)
    before = table.play(KO)
    answer = table.act("white", "Play", move_number=10, move="B3")
    assert (answer.illegal.reason, answer.illegal.stones) == (protos.REASON_KO, ["C3"])
    assert table.act("black", "Pass", move_number=10).illegal.reason == protos.REASON_OUT_OF_TURN
    assert table.state().event_count == before.event_count
    assert table.act("white", "Pass", move_number=10).game.last_move == "pass"


def test_of_racing_moves_one_wins_and_its_repeats_play_nothing(game_server):
    table = Table(game_server, tournament=True)

    def attempt(move):
        try:
            return table.act("black", "Play", move_number=1, move=move).game.last_move
        except grpc.RpcError as error:
            return error.code().name

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(attempt, ["A1", "B2"] * 8))
    state = table.state()
    assert sorted(answers) == sorted([state.last_move, "ABORTED"] * 8)
    assert (state.move_count, list(state.minutes)) == (1, [])


def test_a_watcher_hears_the_seconds_and_the_loss(game_server):
    time = {"kind": "CLOCK_KIND_CHINESE", "main_seconds": 3, "period_seconds": 3, "periods": 1}
    table = Table(game_server, time=time)
    turn_begins = table.play("C3").event_count
    responses = list(table.watch(after_event=turn_begins - 1))
    counts = [response.call.count for response in responses if response.HasField("call")]
    # A stalled machine may skip a call, and never repeats one.
    assert counts
    assert counts == sorted(set(counts) & {8, 9, 10})
    taken = responses[-1].events[0].elapsed_millis - responses[0].events[0].elapsed_millis
    assert (responses[-1].game.result, taken) == ("B+T", 3000)


def test_games_end_by_themselves_with_nobody_connected(game_server):
    names = ("Timers", "Bo")
    timed = Table(game_server, names, time={"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 0.2})
    idle = Table(game_server, names[:1], idle_seconds=0.2)
    counted = Table(game_server, names, counting_seconds=0.2, komi=0.5)
    counted.play(FINISHED)

    def results():
        # The list reads the store, and wakes no game.
        games = call(game_server, "ListGames", player="Timers", over=True).games
        return len(games) == 3 and {game.game_id: game.result for game in games}

    assert wait_for(results, "three ends") == {
        timed.id: "Void",
        idle.id: "Void",
        counted.id: "B+4.5",
    }


def test_a_watcher_rejoins_from_any_event_and_a_stalled_one_holds_nobody_up(game_server):
    table = Table(game_server, size=19)
    stalled = table.watch()
    next(stalled)
    table.play("K10")
    for _ in range(260):
        for method in ("Suspend", "Reopen"):
            table.act("black", method)
            table.act("white", method)
    last = table.act("white", "Resign").game.event_count
    assert last > 1500
    for seen, stream in [(3, stalled)] + [
        (seen, table.watch(after_event=seen)) for seen in (0, 700, last - 2, last)
    ]:
        responses = list(stream)
        numbers = [event.number for response in responses for event in response.events]
        assert (numbers, responses[-1].game.result) == (list(range(seen + 1, last + 1)), "B+R")
    with fails("INVALID_ARGUMENT", "after_event"):
        next(table.watch(after_event=last + 1))


def test_the_list_is_paged_and_filtered(game_server):
    name = "O'Hara %_ \"; --"
    tables = [Table(game_server, (name, "Bo")[:: (-1) ** number]) for number in range(5)]
    tables[1].act("black", "Resign")
    ids, found, token = [table.id for table in reversed(tables)], [], ""
    for size in (2, 2, 1):
        page = call(game_server, "ListGames", player=name, page_size=2, page_token=token)
        assert len(page.games) == size
        found, token = found + [game.game_id for game in page.games], page.next_page_token
        Table(game_server, ("Somebody", "else"))
    assert (found, token) == (ids, "")
    (over,) = call(game_server, "ListGames", player=name, over=True).games
    assert (over.game_id, over.result, over.second_name) == (tables[1].id, "W+R", name)
    assert len(call(game_server, "ListGames", player=name, over=False).games) == 4


def test_open_games_are_capped_and_finished_ones_expire(start_server, database):
    server = start_server("--db", database, "--max-open-games", "2", "--retention-days", "0.000001")
    resigned, deleted = Table(server), Table(server)
    with fails("RESOURCE_EXHAUSTED", "open-game limit of 2"):
        Table(server)
    resigned.act("black", "Resign")
    watcher = deleted.watch()
    next(watcher)
    deleted.act("referee", "DeleteGame")
    with fails("NOT_FOUND"):
        next(watcher)
    kept = {Table(server).id, Table(server).id}
    wait_for(lambda: {g.game_id for g in call(server, "ListGames").games} == kept, "the expiry")
    with fails("NOT_FOUND", resigned.id):
        resigned.state()


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"size": 26}, "settings.size"),
        ({"rules": "martian"}, "settings.rules"),
        ({"komi": float("nan")}, "settings.komi"),
        ({"handicap": 4_000_000_000}, "settings.handicap"),
        ({"colors": 9}, "settings.colors"),
        ({"idle_seconds": 0}, "settings.idle_seconds"),
        ({"counting_seconds": 1e300}, "settings.counting_seconds"),
        ({"time": {"main_seconds": 60}}, "settings.time.kind"),
        ({"time": {"kind": "CLOCK_KIND_JAPANESE", "main_seconds": 60}}, "length of a period"),
        ({"time": {"kind": "CLOCK_KIND_ABSOLUTE", "periods": 3}}, "settings.time.periods"),
        ({"time": {"kind": "CLOCK_KIND_ABSOLUTE"}}, "settings.time"),
        ({"time": {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": -1}}, "time.main_seconds"),
        ({"time": {"kind": "CLOCK_KIND_CHINESE", "main_seconds": 299}}, "the reserve"),
        ({"time": {"kind": "CLOCK_KIND_JAPANESE", "period_seconds": 1e300}}, "a year"),
        ({"names": ("x" * 65,)}, "first_name"),
        ({"names": ("Ann", "a\0b")}, "second_name"),
    ],
)
def test_wrong_settings_are_refused_by_name(server, settings, field):
    with fails("INVALID_ARGUMENT", field):
        Table(server, **settings)


def test_the_settings_of_an_answer_make_the_same_game_again(server):
    options = {"suicide": True, "counting": "COUNTING_TERRITORY"}
    time = {"kind": "CLOCK_KIND_FISCHER", "main_seconds": 600.1, "increment_seconds": 5}
    settings = Table(server, size=9, handicap=3, options=options, time=time).state().settings
    assert settings.rules == "custom"
    assert call(server, "CreateGame", settings=settings).game.settings == settings
