"""The Python client's engine calls, feed, replicas and compression."""

import contextlib
import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from tianyuan import Game
from tianyuan.client import Client

from refereeing import fails
from serving import FLAGS
from training import serving_engine

SEATED = {"first_name": "Ann", "second_name": "Bo"}


@pytest.fixture(scope="module")
def engine(protos, tmp_path_factory):
    log = tmp_path_factory.mktemp("engine") / "log"
    with serving_engine(protos, log) as process, Client(process.where["grpc"]) as client:
        yield client


def create(client, **labels):
    return client.call("GameService/CreateGame", details={"labels": labels}, **SEATED).game.game_id


def events_until_begun(feed, game_id):
    """The game and the number of each event until that game has begun, and the cursor by then."""
    seen = []
    for answer in feed:
        seen += [(it.game_id, it.event.number) for it in answer.changes]
        if any(it.game_id == game_id and it.event.HasField("began") for it in answer.changes):
            break
    return seen, answer.cursor


def all_events(client, *games):
    states = [client.call("GameService/GetGame", game_id=it).game for it in games]
    return [(it.game_id, number + 1) for it in states for number in range(it.event_count)]


def test_a_level_plays_the_same_move_for_the_same_seed(engine):
    def moves():
        return [engine.choose_move(Game(9), level=1, seed=seed).move for seed in range(8)]

    assert moves() == moves()
    assert len({*moves()}) > 1
    with fails("INVALID_ARGUMENT", "level"):
        engine.choose_move(Game(9), level=9)


def test_a_review_has_each_move(engine):
    sgf = "(;SZ[9];B[ee];W[aa])"
    head, *answers = engine.review(sgf, visits=2, ownership=True)
    assert head.move_count == 2
    assert [it.move.move for it in answers] == ["", "E5", "A9"]
    assert {len(it.move.ownership) for it in answers} == {81}
    _, last = engine.review(sgf, visits=2, from_move=2)
    assert (last.move.move, list(last.move.ownership)) == ("A9", [])


def test_a_game_starts_from_one_given_in_any_way(start_server):
    game = Game(9)
    game.play("E5")
    with Client(start_server().address) as client:
        for given in (game, game.to_sgf(), game.to_sgf().encode(), {"size": 9, "moves": ["E5"]}):
            made = client.call("GameService/CreateGame", start=given, **SEATED).game
            assert (made.settings.width, made.last_move) == (9, "E5")


def test_a_request_is_the_same_whatever_the_order_of_its_labels(start_server):
    server = start_server()
    server.process.kill()
    server.exit_status()
    labels = [(f"key-{number}", "value") for number in range(16)]
    with Client(server.address) as client:
        for turn in range(len(labels)):
            with fails("UNAVAILABLE"):
                create(client, **dict(labels[turn:] + labels[:turn]))
        assert len(client._unanswered[""]) == 1


def test_the_feed_starts_from_the_present_the_start_or_a_cursor(start_server):
    with Client(start_server().address) as client:
        old = create(client, event="open")
        feed = client.watch_games(labels={"event": "open"})
        cursor = next(feed).cursor
        other, new = create(client, event="other"), create(client, event="open")
        assert events_until_begun(feed, new)[0] == all_events(client, new)
        whole = client.watch_games(from_start=True)
        assert events_until_begun(whole, new)[0] == all_events(client, old, other, new)
        resumed = client.watch_games(cursor=cursor, from_start=True)
        assert events_until_begun(resumed, new)[0] == all_events(client, other, new)
        with fails("INVALID_ARGUMENT", "cursor"):
            next(client.watch_games(cursor="nonsense"))


def test_the_feed_misses_and_repeats_nothing_across_a_restart(start_server, database):
    server = start_server("--db", database)
    with Client(server.address) as client:
        feed, before = client.watch_games(from_start=True), create(client)
        seen, _ = events_until_begun(feed, before)
        server.process.kill()
        server.exit_status()
        with start_server("--db", database) as elsewhere, Client(elsewhere.address) as other:
            meanwhile = create(other)
        start_server("--db", database, base=["--listen", server.address, *FLAGS[2:]])
        seen += events_until_begun(feed, meanwhile)[0]
        assert seen == all_events(client, before, meanwhile)


def test_the_feed_waits_longer_after_each_failure(start_server, monkeypatch):
    server, pauses = start_server(), []
    server.process.kill()
    server.exit_status()

    def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 10:
            raise TimeoutError

    with Client(server.address) as client, monkeypatch.context() as patch:
        patch.setattr("tianyuan.client.time", type("Clock", (), {"sleep": sleep}))
        with pytest.raises(TimeoutError):
            next(client.watch_games())
    assert all(shorter <= longer for shorter, longer in itertools.pairwise(pauses[:6]))
    assert pauses[0] <= 0.1
    assert 2.5 <= pauses[-1] <= 5


def test_the_feed_and_the_calls_go_on_with_another_replica(start_server, postgres):
    url = postgres.new_database()
    first, second = start_server("--db", url), start_server("--db", url)
    with Client([first.address, second.address]) as client, Client(second.address) as other:
        feed = client.watch_games()
        next(feed)
        first.process.kill()
        first.exit_status()
        game_id = create(other)
        assert events_until_begun(feed, game_id)[0] == all_events(client, game_id)


def test_what_grpc_cannot_do_is_refused_at_once():
    for addresses in ([], ["localhost:1", "localhost:2"], ["127.0.0.1:1", "[::1]:2"]):
        with pytest.raises(ValueError, match="IP addresses"):
            Client(addresses)
    with pytest.raises(ValueError, match="'gzip' or None"):
        Client(compression="zstd")


def bytes_each_way(server, **options):
    """What a large batch and its answers take on the wire."""
    questions = [{"list_legal_moves": {"game": {"size": 19, "rules": "japanese"}}}] * 500
    host, _, port = server.address.rpartition(":")

    def forward(source, target):
        count = 0
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                count += len(data)
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        return count

    def relay(listener):
        with listener.accept()[0] as near, socket.create_connection((host, port)) as far:
            sent = pool.submit(forward, near, far)
            received = forward(far, near)
            return sent.result(), received

    with socket.create_server((host, 0)) as listener, ThreadPoolExecutor(2) as pool:
        counts = pool.submit(relay, listener)
        with Client(f"{host}:{listener.getsockname()[1]}", **options) as client:
            assert all(it.list_legal_moves.moves for it in client.ask(questions))
        return counts.result()


def test_gzip_shrinks_requests_and_answers_only_if_it_is_asked_for(server):
    plain, compressed = bytes_each_way(server), bytes_each_way(server, compression="gzip")
    assert all(5 * less < more for less, more in zip(compressed, plain, strict=True))
