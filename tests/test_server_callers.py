"""Keys that change while it runs, limits for each caller, and gzip."""

import gzip
import http.client
import json
import re
import signal

import grpc
import pytest
from tianyuan.client import Client

from programs import PATIENCE, wait_for
from refereeing import fails
from scraping import Scrape

KEYS = ["first-key-0123456789", "second-key-0123456789"]
CHECK = "/tianyuan.v1.RulesService/CheckGame"
LARGE = json.dumps({"game": {"size": 19}, "svg": True}).encode()


def post(server, path, body=b"{}", **headers):
    connection = http.client.HTTPConnection(server.address, timeout=PATIENCE)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("POST", path, body, {"Content-Type": "application/json"} | headers)
    return connection.getresponse()


def is_let_in(server, key):
    return post(server, "/tianyuan.v1.RulesService/ListRuleSets", x_api_key=key).status == 200


def test_keys_follow_their_file_and_a_withdrawn_one_loses_its_feed(start_server, tmp_path):
    file = tmp_path / "keys"
    file.write_text(KEYS[0])
    server = start_server("--api-keys-file", file)
    with (
        Client(server.address, api_key=KEYS[0]) as old,
        Client(server.address, api_key=KEYS[1]) as new,
    ):
        feed = old.call("GameService/WatchGames")
        next(feed)
        file.write_text("short")
        wait_for(lambda: "keeping the API keys as before" in server.output(), "the warning")
        wait_for(
            lambda: Scrape(server.metrics_url).total("tianyuan_server_reload_ok") == 0, "the gauge"
        )
        assert [is_let_in(server, key) for key in KEYS] == [True, False]

        file.write_text(KEYS[1])
        server.process.send_signal(signal.SIGHUP)
        server.wait_for_output(re.compile("reloaded the API keys"))
        new.call("GameService/CreateGame", first_name="Ann")
        with fails("UNAUTHENTICATED"):
            next(feed)
    assert [is_let_in(server, key) for key in KEYS] == [False, True]
    refused = [it["address"] for it in server.logs() if it["message"] == "an API key is refused"]
    assert refused == ["127.0.0.1"] * 2
    assert Scrape(server.metrics_url).total("tianyuan_server_refused_keys_total") == 2
    file.write_text("# none\n")
    wait_for(lambda: not is_let_in(server, KEYS[1]), "the last key to go")


def test_one_caller_at_its_limit_leaves_the_others_alone(start_server):
    server = start_server("--api-keys", f"{KEYS[0]}, {KEYS[1]} calls=3", "--max-caller-calls", 2)
    with (
        Client(server.address, api_key=KEYS[0]) as one,
        Client(server.address, api_key=KEYS[1]) as other,
    ):
        feeds = [client.call("GameService/WatchGames") for client in (one, one, other, other)]
        assert all(next(feed).cursor for feed in feeds)
        with fails("RESOURCE_EXHAUSTED", "2 calls under way"):
            one.check_game({})
        assert other.check_game({}).legal
        assert post(server, "/grpc.health.v1.Health/Check", x_api_key=KEYS[0]).status == 200
        assert Scrape(server.metrics_url).total("tianyuan_server_limited_calls_total") == 1
        feeds[0].cancel()
        wait_for(lambda: is_let_in(server, KEYS[0]), "its place to come free")


@pytest.mark.parametrize(("flags", "shares"), [([], True), (["--behind-proxy"], False)])
def test_a_forwarded_address_counts_only_behind_a_proxy(start_server, flags, shares):
    server = start_server("--max-caller-rate", 1, *flags)
    # Each has made up the first address, and the proxy has added the last.
    sent = [post(server, CHECK, x_forwarded_for=f"10.0.0.1, 10.0.1.{host}") for host in range(40)]
    assert (429 in [it.status for it in sent]) == shares
    assert 429 in [
        post(server, CHECK, x_forwarded_for=f"10.0.2.{it}, ::1").status for it in range(40)
    ]


def test_the_operators_calls_and_details_are_closed_to_visitors(start_server):
    server = start_server("--api-keys", KEYS[0], "--visitors", "all")
    for method, body, status in [
        ("WatchGames", {}, 401),
        ("ReissueToken", {}, 401),
        ("CreateGame", {"details": {"first": {"playerId": "ann"}}}, 403),
        ("CreateGame", {}, 200),
    ]:
        assert post(server, f"/tianyuan.v1.GameService/{method}", json.dumps(body)).status == status
    for method in ("WatchGames", "ReissueToken"):
        assert post(start_server(), f"/tianyuan.v1.GameService/{method}").status == 403


def test_json_and_the_page_are_compressed_on_request(server):
    plain = post(server, CHECK, LARGE).read()
    packed = post(
        server, CHECK, gzip.compress(LARGE), content_encoding="gzip", accept_encoding="gzip"
    )
    assert (packed.getheader("content-encoding"), gzip.decompress(packed.read())) == ("gzip", plain)
    page = http.client.HTTPConnection(server.address, timeout=PATIENCE)
    page.request("GET", "/", headers={"Accept-Encoding": "gzip"})
    assert b"<html" in gzip.decompress(page.getresponse().read())
    for body, status in [(LARGE, 400), (gzip.compress(b" " * (5 << 20)), 413)]:
        assert post(server, CHECK, body, content_encoding="gzip").status == status


def test_grpc_takes_gzip_within_the_request_limit(server, protos):
    def ask(comment):
        request = protos.CheckGameRequest(game={"sgf": f"(;SZ[9]C[{comment}])"}, svg=True)
        return server.stub.CheckGame(request, PATIENCE, compression=grpc.Compression.Gzip)

    assert ask("x" * 100_000) == server.call("CheckGame", game={"sgf": "(;SZ[9])"}, svg=True)
    with fails("RESOURCE_EXHAUSTED", "request limit"):
        ask("x" * (5 << 20))


@pytest.mark.parametrize(("sent", "flag"), [({}, 0), ({"grpc_encoding": "gzip"}, 1)])
def test_a_grpc_answer_is_compressed_only_for_a_caller_that_sends_gzip(server, sent, flag):
    path, kind = "/tianyuan.v1.RulesService/ListRuleSets", {"Content-Type": "application/grpc-web"}
    assert (
        post(server, path, bytes(5), grpc_accept_encoding="gzip", **kind, **sent).read()[0] == flag
    )
