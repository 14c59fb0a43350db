"""What the service does past its capacity, and with callers that stall. Nothing here is timed."""

import contextlib
import http.client
import json
import os
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from programs import PATIENCE, tianyuan, wait_for
from refereeing import Table, fails
from scraping import Scrape

# Its dead stones take tens of milliseconds.
HARD = {"moves": [f"{x}{y}" for x in "BDFHKMOQS" for y in range(2, 19, 3)]}
QUESTIONS = "tianyuan_rules_questions_total"
OPEN = "tianyuan_server_connections"


def total(server, name, **labels):
    return Scrape(server.metrics_url).total(name, **labels)


def connect(server):
    host, port = server.address.split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE)


def post(call, length):
    head = f"POST /tianyuan.v1.RulesService/{call} HTTP/1.1\r\nContent-Length: {length}\r\n"
    return f"{head}Host: go\r\nContent-Type: application/json\r\n\r\n".encode()


def read_to_the_end(connection):
    with connection, connection.makefile("rb") as file:
        return file.read()


def once_admitted(call):
    """A call gives its place back a moment after its caller has seen it end."""

    def attempt():
        try:
            return call()
        except grpc.RpcError as error:
            if error.code().name != "RESOURCE_EXHAUSTED":
                raise
            return None

    return wait_for(attempt, "a free place")


def long_batch(protos):
    return protos.AskBatchRequest(questions=[{"score": {"game": HARD}}] * 10_000)


def test_past_capacity_heavy_work_is_refused_and_cheap_calls_are_not(start_server, protos):
    server = start_server("--max-wait-seconds", "0.05")
    request = protos.ScoreRequest(game=HARD)
    calls = [server.stub.Score.future(request) for _ in range(100 * os.cpu_count())]
    assert server.call("CheckMove", game=HARD, move="A1").legal
    tianyuan("health", server.address)
    assert {call.code().name for call in calls} == {"OK", "RESOURCE_EXHAUSTED"}
    assert any("wait limit of 50ms" in call.details() for call in calls)
    assert total(server, "tianyuan_server_waiting_work") == 0
    assert server.call("Score", game=HARD).result


@pytest.mark.parametrize("how", ["deadline", "leaving"])
def test_a_batch_stops_when_nobody_waits_for_it(start_server, protos, how):
    server = start_server()
    batch = server.stub.AskBatch.future(
        long_batch(protos), timeout=1 if how == "deadline" else None
    )
    wait_for(lambda: total(server, QUESTIONS), "the batch to start")
    if how == "leaving":
        batch.cancel()
    wait_for(lambda: total(server, "grpc_server_handled_total", grpc_method="AskBatch"), "its end")
    before = total(server, QUESTIONS)
    for _ in range(5):
        server.call("Score", game=HARD)
    # The one under way may finish.
    assert total(server, QUESTIONS) - before in (5, 6)


def test_the_server_itself_holds_a_call_to_its_deadline(server):
    web = http.client.HTTPConnection(server.address, timeout=PATIENCE)
    body = json.dumps({"questions": [{"score": {"game": HARD}}] * 2000})
    headers = {"Content-Type": "application/json", "grpc-timeout": "20m"}
    web.request("POST", "/tianyuan.v1.RulesService/AskBatch", body, headers)
    assert json.load(web.getresponse())["status"] == "DEADLINE_EXCEEDED"


def test_large_requests_fill_the_buffer_and_small_ones_go_on(start_server):
    server = start_server("--max-request-bytes", "90000", "--max-buffered-bytes", "100000")
    large = {"sgf": f"(;C[{'x' * 50_000}])"}

    with connect(server) as first, connect(server) as second:
        for slow in (first, second):
            with contextlib.suppress(ConnectionError):
                slow.sendall(post("Score", 90_000) + b" " * 80_000)
        refused, *_ = select.select([first, second], [], [], PATIENCE)[0]
        assert b"buffer limit of 100000" in refused.recv(1000)
        assert server.call("CheckGame", game={"size": 9}).legal
    wait_for(lambda: total(server, OPEN) == 1, "both to close")
    assert all(server.call("CheckGame", game=large).legal for _ in range(10))


def test_at_the_call_limit_health_still_answers(start_server):
    server = start_server("--max-calls", "3")
    table = Table(server)

    def start_watching():
        watcher = table.watch()
        assert next(watcher).game.game_id == table.id
        return watcher

    watchers = [once_admitted(start_watching) for _ in range(3)]
    with connect(server) as web:
        web.sendall(post("ListRuleSets", 0))
        assert web.recv(12) == b"HTTP/1.1 429"
    tianyuan("health", server.address)
    watchers[0].cancel()
    assert once_admitted(table.state).game_id == table.id


def test_past_the_connection_limit_only_health_answers(start_server):
    server = start_server("--max-connections", "2")
    with connect(server), connect(server):
        silent = [connect(server) for _ in range(100)]
        tianyuan("health", server.address)
        (web := connect(server)).sendall(post("ListRuleSets", 0))
        assert b"connection limit of 2" in read_to_the_end(web)
        assert {read_to_the_end(connection) for connection in silent} == {b""}
        assert total(server, "tianyuan_server_refused_connections_total") == 102
    wait_for(lambda: total(server, OPEN) == 0, "both to close")
    assert server.call("CheckGame", game={}).legal


def test_idle_and_stalled_connections_are_closed_and_a_quiet_watcher_is_not(start_server):
    server = start_server("--idle-seconds", "1", "--stall-seconds", "1")
    table = Table(server)
    watcher = table.watch()
    next(watcher)
    said = {
        "nothing": (b"", b""),
        "half a head": (post("Score", 2)[:30], b""),
        "half a body": (post("Score", 2) + b"{", b"DEADLINE_EXCEEDED"),
        "one call": (post("ListRuleSets", 0), b"chinese"),
        "HTTP/2 and no call": (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0", b""),
    }
    connections = {name: connect(server) for name in said}
    for name, connection in connections.items():
        connection.sendall(said[name][0])
    with server.stream() as silent, fails("DEADLINE_EXCEEDED", "did not arrive"):
        next(silent.responses)
    for name, connection in connections.items():
        assert said[name][1] in read_to_the_end(connection), name
    table.play("C3")
    assert next(watcher).game.move_count == 1


def test_a_caller_that_reads_nothing_is_let_go(start_server):
    server = start_server("--idle-seconds", "0.5", "--stall-seconds", "0.5")
    body = json.dumps({"questions": [{"checkGame": {"game": HARD, "svg": True}}] * 2000}).encode()
    with connect(server) as deaf:
        deaf.sendall(post("AskBatch", len(body)) + body)
        assert deaf.recv(12) == b"HTTP/1.1 200"
        wait_for(lambda: total(server, OPEN) == 0, "the server to give up")
        assert not read_to_the_end(deaf).endswith(b"}\n")


def test_answers_that_outgrow_the_buffer_end_their_batch(start_server):
    server = start_server("--max-request-bytes", "400000", "--max-buffered-bytes", "500000")
    questions = [{"list_legal_moves": {"game": {"size": 25}}}] * 10_000
    with fails("RESOURCE_EXHAUSTED", "buffer limit"):
        server.call("AskBatch", questions=questions)
    assert len(server.call("AskBatch", questions=questions[:100]).answers) == 100


def most_mebibytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def ask_in_json(server, method, body):
    headers = {"Content-Type": "application/json"}
    with contextlib.closing(http.client.HTTPConnection(server.address, timeout=PATIENCE)) as web:
        web.request("POST", f"/tianyuan.v1.RulesService/{method}", json.dumps(body), headers)
        return web.getresponse().read()


def test_large_answers_in_json_stay_near_the_buffer_limit(start_server):
    server = start_server("--max-wait-seconds", PATIENCE)
    batch = {"questions": [{"listLegalMoves": {"game": {"size": 25}}}] * 10_000}
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: ask_in_json(server, "AskBatch", batch), range(2)))
    assert [answer.count(b'"pass"') for answer in answers] == [10_000] * 2
    assert most_mebibytes(server) < 3 * 128


def test_json_that_would_swell_past_the_buffer_is_refused_unparsed(start_server):
    server = start_server("--max-buffered-bytes", 8 << 20)
    assert b"buffer limit" in ask_in_json(server, "Score", {"dead": [""] * 1_000_000})
    assert most_mebibytes(server) < 64
    assert b"legal" in ask_in_json(
        server, "CheckGame", {"game": {"sgf": f"(;C[{'{,' * 500_000}])"}}
    )
