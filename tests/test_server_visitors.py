"""What a browser, or anybody else without a key, can reach."""

import http.client
import json
from contextlib import closing

import grpc
import pytest

from programs import PATIENCE
from refereeing import Table, call, fails

KEY = "the-operators-0123456789"


def status(server, method, request=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers["Content-Type"] = headers.get("Content-Type", "application/json")
    return status_of(server, "POST", f"/tianyuan.v1.{method}", json.dumps(request or {}), headers)


def status_of(server, *request):
    with closing(http.client.HTTPConnection(server.address, timeout=PATIENCE)) as web:
        web.request(*request)
        return web.getresponse().status


def test_only_named_hosts_are_answered(start_server):
    server = start_server("--allow-host", "https://Go.Example.org:8443/,other.example")
    answered = [
        "localhost:1",
        "[::1]:1",
        "10.0.0.7",
        "service",
        "go.example.org.:80",
        "other.example",
    ]
    refused = ["rebound.example:1", "localhost.evil.example", "127.0.0.1.evil.example", "ai."]
    for host in answered + refused:
        expected = 200 if host in answered else 403
        assert status(server, "GameService/CreateGame", Host=host) == expected, host
        assert status_of(server, "GET", "/", None, {"Host": host}) == expected, host
    for kind in ("application/grpc", "application/grpc-web"):
        assert status(server, "GameService/CreateGame", Host=refused[0], Content_Type=kind) == 403
    assert len(call(server, "ListGames").games) == len(answered)


def test_a_program_may_call_by_any_name_but_lists_only_from_this_machine(start_server, protos):
    server = start_server()
    options = [("grpc.default_authority", "go.example.org"), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(server.address, options) as channel:
        games = protos.GameServiceStub(channel)
        assert games.CreateGame(protos.CreateGameRequest()).first_token
        with fails("PERMISSION_DENIED", "operator"):
            games.ListGames(protos.ListGamesRequest())
    for header in ("origin", "x-forwarded-for"):
        with fails("PERMISSION_DENIED", "operator"):
            server.games.ListGames(protos.ListGamesRequest(), metadata=[(header, "somebody")])
    assert status(server, "GameService/ListGames") == 403


@pytest.mark.parametrize(
    ("visitors", "by_link", "without"), [("none", 401, 401), ("links", 200, 401), ("all", 200, 200)]
)
def test_what_a_visitor_may_do_on_a_server_with_keys(
    start_server, tmp_path, visitors, by_link, without
):
    database = ("--db", tmp_path / "games.db")
    table = Table(start_server(*database))
    server = start_server(*database, "--api-keys", KEY, "--visitors", visitors)
    play = {"role": "ROLE_BLACK", "token": table.tokens["black"], "moveNumber": 1, "move": "C3"}
    assert status(server, "GameService/GetGame", {"gameId": table.id}) == by_link
    assert status(server, "GameService/Play", {"gameId": table.id, **play}) == by_link
    assert status(server, "RulesService/CheckGame", {"game": {}}, X_Game_Id=table.id) == by_link
    assert status(server, "RulesService/CheckGame", {"game": {}}, X_Game_Id="1" * 16) == without
    assert status(server, "GameService/CreateGame", X_Game_Id=table.id) == without
    for method in ("GameService/ListGames", "RulesService/AskBatch"):
        assert status(server, method, X_Game_Id=table.id) == 401
        assert status(server, method, X_Api_Key=KEY, Host="any.example") == 200
    assert status(server, "GameService/DeleteGame", {"gameId": table.id}) == 401
