"""The service through grpcurl, which learns the messages by reflection."""

import json

from programs import need, run
from serving import SERVICE


def grpcurl(server, *arguments, request=None, status=0):
    data = ["-d", request] if request else []
    return run(need("grpcurl"), "-plaintext", *data, server.address, *arguments, status=status)


def test_the_documented_example(server):
    request = '{"game":{"sgf":"(;SZ[9]KM[7.5];B[ee])"}}'
    answer = json.loads(grpcurl(server, f"{SERVICE}/Score", request=request).stdout)
    assert answer["result"] == "B+73.5"


def test_list_and_describe(server):
    assert SERVICE in grpcurl(server, "list").stdout.split()
    assert f"{SERVICE}.CheckMove" in grpcurl(server, "list", SERVICE).stdout.split()
    assert "packed_moves" in grpcurl(server, "describe", "tianyuan.v1.Game").stdout


def test_an_illegal_move_shows_legal_as_false(server):
    request = '{"game":{"size":9,"moves":["E5"]},"move":"E5"}'
    answer = json.loads(grpcurl(server, f"{SERVICE}/CheckMove", request=request).stdout)
    assert answer["legal"] is False
    assert answer["illegal"]["reason"] == "REASON_OCCUPIED"


def test_a_malformed_request(server):
    request = '{"game":{"moves":["D4","I5"]}}'
    # grpcurl's exit status is 64 plus the code.
    error = grpcurl(server, f"{SERVICE}/CheckGame", request=request, status=64 + 3).stderr
    assert "InvalidArgument" in error
    assert "game.moves[1]" in error
    assert "google.rpc.BadRequest" in error
