"""JSON and gRPC-Web, on the port of gRPC."""

import base64
import http.client
import json
import struct

import pytest
from google.protobuf import json_format

from programs import PATIENCE, need, run
from refereeing import Table
from scraping import Scrape

GAME = {"sgf": "(;SZ[9]KM[7.5];B[ee])"}
SCORE = "/tianyuan.v1.RulesService/Score"


def send(server, path, body=None, kind="application/json", method="POST", **headers):
    connection = http.client.HTTPConnection(server.address, timeout=PATIENCE)
    text = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method, path, text, {"Content-Type": kind} | headers)
    return connection.getresponse()


def test_curl_gets_what_grpc_gets(server, protos):
    curl = [need("curl"), "--silent", "--noproxy", "*", "--json", json.dumps({"game": GAME})]
    for version in ("--http1.1", "--http2-prior-knowledge"):
        text = run(*curl, version, server.address + SCORE).stdout
        assert json_format.Parse(text, protos.ScoreResponse()) == server.call("Score", game=GAME)


def test_every_method_is_there(server, protos):
    for message in (protos.PlayRequest, protos.ScoreRequest):
        (service,) = message.DESCRIPTOR.file.services_by_name.values()
        for method in service.methods:
            status = send(server, f"/{service.full_name}/{method.name}", "").status
            assert status in (200, 400, 401, 403), method.name


@pytest.mark.parametrize(
    "text",
    [
        b'{"game":{"size":9,"packedMoves":[40],"komi":"7.5"},"deadStones":"DEAD_STONES_GIVEN"}',
        b'\xef\xbb\xbf {"game":{"size":"9","packed_moves":[40],"rules":null},\r\n"dead":[]}\r\n',
        b'{"game":{"sgfBytes":"%s"}}' % base64.b64encode(GAME["sgf"].encode()),
    ],
)
def test_every_spelling_of_proto3_json_is_read(server, text):
    answer = json.load(send(server, SCORE, text, "Application/JSON; charset=utf-8"))
    assert answer["result"] == "B+73.5"


@pytest.mark.parametrize(
    ("path", "body", "http_status", "name", "words"),
    [
        (SCORE, {"game": {"size": 1}}, 400, "INVALID_ARGUMENT", "game.size"),
        (SCORE, {"gmae": {}}, 400, "INVALID_ARGUMENT", "gmae"),
        (SCORE, '{"game":', 400, "INVALID_ARGUMENT", "line 1"),
        (SCORE, "{} {}", 400, "INVALID_ARGUMENT", "trailing"),
        (SCORE, b'{"game":{"sgf":"\xff"}}', 400, "INVALID_ARGUMENT", "line 1"),
        (SCORE, "[" * 100_000, 400, "INVALID_ARGUMENT", "ScoreRequest"),
        (SCORE + "s", {}, 501, "UNIMPLEMENTED", "no such call"),
        ("/tianyuan.v1.EngineService/Analyze", {}, 501, "UNIMPLEMENTED", "--engine"),
        ("/tianyuan.v1.GameService/GetGame", {"gameId": "0" * 16}, 404, "NOT_FOUND", "no game"),
        ("/tianyuan.v1.GameService/Resign", {}, 401, "UNAUTHENTICATED", "token"),
    ],
    ids=range(10),
)
def test_a_failure_has_its_grpc_status(server, path, body, http_status, name, words):
    response = send(server, path, body)
    failure = json.load(response)
    assert (response.status, failure["status"]) == (http_status, name)
    assert words in failure["message"]


def test_a_refusal_has_the_header_that_http_demands(server):
    assert send(server, SCORE, method="GET").headers["Allow"] == "POST"
    no_token = send(server, "/tianyuan.v1.GameService/Resign", {})
    assert no_token.headers["WWW-Authenticate"] == "Bearer"


def test_json_has_the_same_limit_and_metrics(start_server):
    server = start_server("--max-request-bytes", "100")
    too_large = send(server, SCORE, " " * 101)
    assert too_large.status == 413
    assert "request limit of 100" in json.load(too_large)["message"]
    assert json.load(send(server, SCORE, {"game": {"size": 1}}))["field"] == "game.size"
    assert json.load(send(server, SCORE, {"game": GAME}))["result"]
    scrape = Scrape(server.metrics_url)
    for code in ("OK", "InvalidArgument"):
        assert scrape.total("grpc_server_handled_total", grpc_method="Score", grpc_code=code) == 1


def test_a_stream_is_one_line_a_message(server):
    questions = [{"question": {"id": str(n), "checkGame": {"game": GAME}}} for n in range(3)]
    response = send(
        server, SCORE.replace("Score", "AskStream"), "\n".join(map(json.dumps, questions))
    )
    assert [json.loads(line)["answer"]["id"] for line in response] == ["0", "1", "2"]

    table = Table(server)
    response = send(server, "/tianyuan.v1.GameService/WatchGame", {"gameId": table.id})
    assert json.loads(response.readline())["game"]["phase"] == "PHASE_PLAYING"
    table.play("C3")
    assert json.loads(response.readline())["events"][0]["moved"]["move"] == "C3"
    table.act("referee", "DeleteGame")
    assert [json.loads(line)["error"]["status"] for line in response] == ["NOT_FOUND"]


def test_grpc_web_frames_the_answer_and_the_status(server, protos):
    request = protos.ScoreRequest(game=GAME).SerializeToString()
    framed = struct.pack(">BI", 0, len(request)) + request
    body = send(server, SCORE, framed, "application/grpc-web+proto").read()
    flag, length = struct.unpack_from(">BI", body)
    assert (flag, protos.ScoreResponse.FromString(body[5 : 5 + length]).result) == (0, "B+73.5")
    assert (body[5 + length], b"grpc-status:0" in body[5 + length :]) == (0x80, True)


def test_grpc_web_keeps_the_status_of_a_request_that_stalls(start_server):
    server = start_server("--stall-seconds", "0.2")
    promised = {"Content-Length": "100"}
    response = send(server, SCORE, b"\0", "application/grpc-web+proto", **promised)
    assert response.headers["grpc-status"] == "4"


def test_only_the_sites_named_may_call_from_their_pages(start_server):
    server = start_server("--allow-origin", "https://Go.example/")
    for origin, allowed in [("https://go.example",) * 2, ("https://other.example", None)]:
        asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        preflight = send(server, SCORE, method="OPTIONS", **asked)
        assert preflight.headers["Access-Control-Allow-Origin"] == allowed
    # What a form can send without asking first.
    assert send(server, "/tianyuan.v1.GameService/CreateGame", {}, "text/plain").status == 415


def test_the_page_is_served_and_nothing_beside_it(server):
    page = send(server, "/", method="GET")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert b"<title>" in page.read()
    paths = {"/../Cargo.toml": 404, "/tianyuan.db": 404, SCORE: 405}
    assert {path: send(server, path, method="GET").status for path in paths} == paths


def test_a_file_can_be_stepped_through(server):
    game = {"sgf": "(;SZ[9]PB[Ann]PW[Bo]RE[W+R];B[ee];W[cc];B[cc])"}
    steps = [server.call("CheckGame", game=game | {"first_moves": moves}) for moves in range(5)]
    assert [step.last_move for step in steps] == ["", "E5", "C7", "C7", "C7"]
    assert [step.illegal.move_number for step in steps] == [0, 0, 0, 3, 3]
    assert (steps[0].black_name, steps[0].white_name, steps[0].stated_result) == (
        "Ann",
        "Bo",
        "W+R",
    )


def test_only_a_whole_game_is_held_to_its_stated_result(server):
    game = {"sgf": "(;SZ[5]KM[0.5]RU[Chinese]RE[W+3.5];B[cc];W[];B[])"}
    assert server.call("Score", game=game).warnings == ["the record says W+3.5"]
    assert server.call("Score", game=game | {"first_moves": 1}).warnings == []


def test_a_large_batch_is_the_same_as_over_grpc(server, protos):
    questions = [{"id": str(n), "listLegalMoves": {"game": {"size": 25}}} for n in range(300)]
    text = send(server, SCORE.replace("Score", "AskBatch"), {"questions": questions}).read()
    request = json_format.ParseDict({"questions": questions}, protos.AskBatchRequest())
    assert json_format.Parse(text, protos.AskBatchResponse()) == server.stub.AskBatch(request)
