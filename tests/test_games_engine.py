"""Seats that the service plays itself."""

import hashlib
import signal

import pytest

from programs import wait_for
from refereeing import FINISHED, Table, call, fails
from serving import FLAGS, Server
from training import serving_engine

WEAK = {"level": 4}


@pytest.fixture(scope="module")
def engine(protos, tmp_path_factory):
    with serving_engine(
        protos, tmp_path_factory.mktemp("engine") / "log", "--max-visits", 400
    ) as it:
        yield it


@pytest.fixture(scope="module")
def service(protos, engine, tmp_path_factory):
    flags = [*FLAGS, "--engine", engine.where["grpc"]]
    with Server(protos, tmp_path_factory.mktemp("service") / "log", flags) as it:
        yield it


def once(table, has_come):
    """The first state of which that holds."""
    stream = table.watch(past_end=True)
    state = next(it.game for it in stream if it.HasField("game") and has_come(it.game))
    stream.cancel()
    return state


def test_two_engines_play_whole_games_that_differ_under_any_terms(service):
    terms = [{}, {}, {"colors": "COLOR_CHOICE_NIGIRI"}, {"handicap": 3}, {"tournament": True}]
    terms += [{"rules": rules} for rules in ("japanese", "tromp-taylor")]
    seats = {"first_engine": {"level": 1}, "second_engine": {"level": 5}}
    tables = [Table(service, names=(), size=7, **seats, **it) for it in terms]
    for table in tables:
        state = once(table, lambda game: game.result)
        assert state.result == service.call("Score", game=table.get().record).result
        assert not any(event.HasField("fouled") for event in state.minutes)
    assert len({tuple(table.get().moves) for table in tables}) == len(tables)
    assert sum(table.state().result.startswith("W+") for table in tables[:2] + tables[4:]) >= 4


def test_it_moves_consents_to_an_undo_and_seals_and_its_clock_stands(service, protos):
    time = {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 600}
    table = Table(service, names=["Ann"], size=9, second_engine={"visits": 5000}, time=time)
    table.play("E5")
    state = once(table, lambda game: game.move_count == 2)
    assert (state.players[1].name, state.players[1].clock.main_seconds) == ("Engine", 600)
    table.act("black", "RequestUndo", move_number=2)
    once(table, lambda game: game.move_count == 0)
    table.play("C3")
    table.act("black", "Adjourn")
    state = once(table, lambda game: game.phase != protos.PHASE_PLAYING)
    if state.move_count == 2:
        # It had answered before it was asked.
        table.act("black", "SealMove", move_number=3, move="pass")
    assert once(table, lambda game: game.phase == protos.PHASE_SUSPENDED).has_sealed_move


def test_it_marks_back_what_is_falsely_claimed_but_not_what_the_referee_marks(service):
    table = Table.started(
        service,
        {"position": {"rows": ["..XO..."] * 7}, "moves": ["pass"] * 2},
        settings={"second_engine": WEAK},
    )
    once(table, lambda game: game.players[1].accepted)
    marked = table.act("black", "MarkDead", stones=["D1"]).game.event_count
    state = once(table, lambda game: game.event_count > marked and game.players[1].accepted)
    assert list(state.agreement.count.dead) == []
    marked = table.act("referee", "MarkDead", stones=["D1"]).game.event_count
    state = once(table, lambda game: game.event_count > marked and game.players[1].accepted)
    assert len(state.agreement.count.dead) == 7


def test_nobody_acts_for_it_even_with_the_token_that_follows_from_the_request(service):
    secret = "s" * 16
    made = call(
        service, "CreateGame", settings={"size": 5, "second_engine": WEAK}, request_id=secret
    )
    game = made.game.game_id
    tokens = [
        hashlib.sha256(f"{seat} {game} {secret}".encode()).hexdigest()[:32] for seat in (0, 1)
    ]
    assert (made.first_token, made.second_token) == (tokens[0], "")
    with fails("PERMISSION_DENIED"):
        call(service, "Resign", game_id=game, role="ROLE_SECOND", token=tokens[1])
    with fails("INVALID_ARGUMENT", "role"):
        call(service, "ReissueToken", game_id=game, role="ROLE_SECOND")


def test_another_replica_takes_up_its_turn(start_server, protos, tmp_path):
    with serving_engine(protos, tmp_path / "engine") as engine:
        flags = ["--db", tmp_path / "games.db", "--engine", engine.where["grpc"]]
        first, second = start_server(*flags), start_server(*flags)
        engine.process.send_signal(signal.SIGSTOP)
        table = Table(first, second_engine=WEAK)
        table.play(FINISHED.split()[0])
        first.process.kill()
        engine.process.send_signal(signal.SIGCONT)
        table.server = second
        wait_for(lambda: table.state().move_count == 2, "its move")


def test_a_seat_that_could_never_be_played_is_refused(server, service):
    with fails("FAILED_PRECONDITION", "--engine"):
        Table(server, first_engine=WEAK)
    for player in ({"level": 9}, {"level": 0}, {"visits": 10_001}, {"level": 1, "visits": 1}):
        with fails("INVALID_ARGUMENT", "settings.second_engine"):
            Table(service, second_engine=player)


def test_a_seed_varies_the_opening_and_repeats_it(engine):
    def chosen(**fields):
        return engine.call("ChooseMove", game={"size": 13}, **fields).move

    for strength in ({"level": 2}, {"level": 6}, {"visits": 1}):
        moves = [[chosen(seed=seed, **strength) for seed in range(8)] for _ in range(2)]
        assert (moves[0] == moves[1], len(set(moves[0])) > 1) == (True, True), strength
    assert len({chosen(visits=16) for _ in range(4)}) == 1
