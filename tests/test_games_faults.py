"""Games through crashes, outages and several replicas."""

import contextlib
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from postgres import PASSWORD, Postgres
from programs import tianyuan, wait_for
from refereeing import FINISHED, Table, call, fails
from scraping import Scrape, check_with_promtool
from serving import FLAGS

# Black fills the bottom rows and White the top ones, so nothing is captured.
MOVES = [f"{x}{y}" for row in range(1, 9) for x in "ABCDEFGHJKLMNOPQRST" for y in (row, 20 - row)]
MINUTE = {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 60}


class Player:
    """Plays game after game on whichever server is up, sending each move until it is answered."""

    def __init__(self, servers):
        self.servers, self.acknowledged, self.retries = servers, {}, 0

    def until_answered(self, attempt):
        while True:
            try:
                return attempt(self.servers[-1])
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
                self.retries += 1
                time.sleep(0.005)

    def run(self, stop):
        while not stop.is_set():
            table = self.until_answered(lambda server: Table(server, size=19, tournament=True))
            for number, move in enumerate(MOVES, 1):

                def play(server, table=table, number=number, move=move):
                    table.server, who = server, ("white", "black")[number % 2]
                    return table.act(who, "Play", move_number=number, move=move)

                # A lost move would make this one ABORTED, and a doubled one a foul.
                assert self.until_answered(play).game.move_count == number
                self.acknowledged[table] = number
                if stop.is_set():
                    break


def test_no_acknowledged_move_is_lost_or_doubled_by_fifty_kills(start_server, database):
    servers, stop, rng = [start_server("--db", database)], threading.Event(), random.Random(0)
    players = [Player(servers) for _ in range(8)]

    def moves():
        return sum(sum(list(player.acknowledged.values())) for player in players)

    with ThreadPoolExecutor(len(players)) as pool:
        runs = [pool.submit(player.run, stop) for player in players]
        try:
            for _ in range(50):
                goal = moves() + 20
                wait_for(lambda n=goal: moves() >= n or any(run.done() for run in runs), "moves")
                time.sleep(rng.uniform(0, 0.02))
                servers[-1].process.kill()
                servers.append(start_server("--db", database))
        finally:
            stop.set()
        for run in runs:
            run.result()

    assert sum(player.retries for player in players) >= 50
    for player in players:
        for table, count in player.acknowledged.items():
            table.server = servers[-1]
            played = [event.moved.move for event in table.events() if event.HasField("moved")]
            assert played == MOVES[:count]


def test_time_for_which_the_service_was_down_is_charged_to_nobody(start_server, database):
    server = start_server("--db", database)
    table = Table(server, time=MINUTE)

    def used():
        return 60 - table.state().players[0].clock.main_seconds

    wait_for(lambda: used() > 1.2, "the clock to run")
    start, before = time.monotonic(), used()
    server.process.kill()
    up = time.monotonic() - start
    time.sleep(1)
    start = time.monotonic()
    table.server = start_server("--db", database)
    after = used()
    # Some of what it did use may be given back: the clock is written twice a second.
    assert 0 < after <= before + up + time.monotonic() - start + 0.5


def test_nor_is_a_short_stall_of_the_store(start_server, tmp_path):
    server = start_server("--db", tmp_path / "games.db")
    table, start = Table(server, time=MINUTE), time.monotonic()
    with contextlib.closing(sqlite3.connect(tmp_path / "games.db", isolation_level=None)) as store:
        store.execute("BEGIN IMMEDIATE")
        time.sleep(1.2)
    used = 60 - table.play("C3").players[0].clock.main_seconds
    assert used < time.monotonic() - start - 0.5


def test_a_margin_larger_than_any_komi_is_read_back(start_server, tmp_path):
    table = Table(start_server("--db", tmp_path / "games.db"), komi=-1000, rules="tromp-taylor")
    table.play("C3 pass pass")
    table.server = start_server("--db", tmp_path / "games.db")
    assert table.state().result == "B+1025"


def health(server, service):
    request = health_pb2.HealthCheckRequest(service=service)
    return health_pb2_grpc.HealthStub(server.channel).Check(request, timeout=10).status == 1


def test_without_postgres_games_are_unavailable_and_then_recover(start_server):
    with Postgres() as postgres:
        url = postgres.new_database()
        server = start_server("--db", url)
        table = Table(server, time=MINUTE)
        start = time.monotonic()
        table.play("C3")
        watcher = table.watch()
        next(watcher)

        postgres.stop()
        stopped = time.monotonic()
        late = start_server("--db", url)
        for attempt in [
            table.state,
            lambda: table.act("white", "Play", move_number=2, move="D3"),
            lambda: next(watcher),
            lambda: Table(late),
            lambda: call(server, "ListGames"),
        ]:
            with fails("UNAVAILABLE"):
                attempt()
        for replica in (server, late):
            assert replica.call("CheckMove", game={"size": 9}, move="E5").legal
            assert (health(replica, ""), health(replica, "tianyuan.v1.GameService")) == (
                True,
                False,
            )
        assert Scrape(server.metrics_url).total("tianyuan_games_store_up") == 0

        outage = time.monotonic() - stopped
        postgres.start()
        for replica in (server, late):
            wait_for(lambda it=replica: health(it, "tianyuan.v1.GameService"), "the store")
            assert PASSWORD not in replica.output()
        used = 60 - table.play("D3").players[1].clock.main_seconds
        # The list alone waited three seconds of the outage.
        assert used < time.monotonic() - start - outage + 0.5
        table.server = late
        assert table.get().moves == ["B C3", "W D3"]
        assert len(call(server, "ListGames").games) == 1


def test_any_replica_serves_any_game(start_server, database):
    replicas = [start_server("--db", database) for _ in range(2)]
    table = Table(replicas[0], komi=0.5)
    watcher = table.watch(after_event=0)
    for number, move in enumerate(FINISHED.split()):
        table.server = replicas[number // 2 % 2]
        marking = table.play(move).agreement.marking
    for who, table.server in zip(("white", "black"), replicas, strict=True):
        last = table.act(who, "AcceptCount", marking=marking).game.event_count
    responses = list(watcher)
    assert [event.number for it in responses for event in it.events] == list(range(1, last + 1))
    assert responses[-1].game.result == "B+4.5"

    table.act("referee", "DeleteGame")
    table.server = replicas[0]
    with fails("NOT_FOUND"):
        table.state()

    def race(pair):
        with contextlib.suppress(grpc.RpcError):
            claim = {"game_id": table.id, "role": "ROLE_BLACK", "token": table.tokens["black"]}
            return call(pair[0], "Play", move_number=1, move=pair[1], **claim).game.last_move

    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            table = Table(replicas[0])
            won = set(pool.map(race, zip(replicas, ("A1", "B2"), strict=True)))
            assert won == {None, table.state().last_move}

    timed = Table(replicas[0], time=MINUTE | {"main_seconds": 1})
    replicas[0].process.kill()
    games = wait_for(
        lambda: call(replicas[1], "ListGames", over=True).games, "the clock to run out"
    )
    assert [(game.game_id, game.result) for game in games] == [(timed.id, "Void")]


def test_stopping_ends_watchers_at_once_and_the_metrics_have_counted(start_server):
    server = start_server("--drain-seconds", "600")
    Table(server).act("black", "Resign")
    table = Table(server)
    table.play("A1 B2 C3")
    watcher = table.watch()
    next(watcher)
    scrape = Scrape(server.metrics_url)
    names = ("created_total", "moves_total", "open", "watchers")
    assert [scrape.total(f"tianyuan_games_{name}") for name in names] == [2, 3, 1, 1]
    assert scrape.total("tianyuan_games_ended_total", ending="resignation") == 1
    server.process.terminate()
    with fails("UNAVAILABLE", "rejoin"):
        next(watcher)
    assert server.exit_status() == 0
    check_with_promtool(scrape.text)


def test_a_newer_format_is_left_untouched(start_server, tmp_path):
    file = tmp_path / "odd name?#%20.db"
    Table(start_server("--db", file))
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as store:
        store.execute("UPDATE _sqlx_migrations SET version = 999 WHERE version = 1")
    assert "version 999" in tianyuan("serve", *FLAGS, "--db", file, status=2).stderr
    assert "version 999" in tianyuan("backup", tmp_path / "copy", "--db", file, status=2).stderr


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://go:hunter2@127.0.0.1/games", "is not sqlite: or postgres:"),
        ("postgres://go:hunter2@127.0.0.1:port/games", "no PostgreSQL URL"),
        ("jdbc:postgresql://127.0.0.1/games?password=hunter2", "write a file's path"),
        ("user=go password=hunter2", "write a file's path"),
        ("postgres://go:hunter2@127.0.0.1/games?ssl=true", "key ssl would be ignored"),
        ("postgres://go:hunter2@127.0.0.1/games?sslMode=require", "key sslMode would be"),
        ("postgres://go:hunter2@127.0.0.1/games?sslmode=requir", "verify-full"),
        ("postgres://go:hunter2@127.0.0.1/games#sslmode=require", "would be ignored"),
        ("postgres://go:1?hunter2@127.0.0.1/games", "would be ignored"),
        ("sqlite::memory:", "need a file"),
        ("missing/games.db", "cannot open the games"),
        ("notes.txt", "not a database"),
    ],
)
def test_a_wrong_database_is_refused_with_its_cause(tmp_path, url, cause):
    (tmp_path / "notes.txt").write_text("Not to be lost. " * 100)
    said = tianyuan("serve", *FLAGS, "--db", url, status=2, cwd=tmp_path).stderr
    assert cause in said
    assert "hunter2" not in said
    assert (tmp_path / "notes.txt").read_text() == "Not to be lost. " * 100
