"""The service's metrics, read by Prometheus's own tools."""

import grpc
import pytest

from programs import PATIENCE, wait_for
from scraping import Scrape, check_with_promtool, prometheus_scraping
from serving import SERVICE

GAME = {"size": 9, "moves": ["C3", "G7", "E5"]}
QUESTION = {"check_game": {"game": GAME}}


def scrape_after(server, calls):
    """The page once that many calls are counted, which may be just after their answers arrive."""

    def counted():
        page = Scrape(server.metrics_url)
        # A page is no snapshot: it may show a call's end in only one of these.
        names = ("grpc_server_handled_total", "grpc_server_handling_seconds_count")
        return min(map(page.total, names)) >= calls and page

    return wait_for(counted, f"{calls} calls to be counted")


@pytest.fixture
def used_server(start_server):
    """A service that has had six calls, of every kind, holding eleven questions."""
    server = start_server()
    for _ in range(3):
        server.call("CheckGame", game=GAME)
    with pytest.raises(grpc.RpcError):
        server.call("CheckGame", game={"size": 99})
    server.call("AskBatch", questions=[QUESTION] * 5)
    with server.stream() as stream:
        stream.ask(**QUESTION)
        stream.ask(**QUESTION)
        stream.finish()
    return server


def test_promtool_passes_before_any_call(start_server):
    check_with_promtool(Scrape(start_server().metrics_url).text)


def test_promtool_passes_after_calls(used_server):
    check_with_promtool(scrape_after(used_server, 6).text)


def test_counters_count_what_was_sent(used_server):
    page = scrape_after(used_server, 6)
    prefixes = ("grpc_server_", "process_", "tianyuan_")
    assert all(family.name.startswith(prefixes) for family in page.families)
    assert page.total("tianyuan_build_info") == 1
    assert page.total("tianyuan_rules_questions_total") == 11
    assert page.total("tianyuan_rules_moves_total") == 10 * 3

    unary = {"grpc_service": SERVICE, "grpc_method": "CheckGame", "grpc_type": "unary"}
    assert page.total("grpc_server_started_total", **unary) == 4
    assert page.total("grpc_server_handled_total", grpc_code="OK", **unary) == 3
    assert page.total("grpc_server_handled_total", grpc_code="InvalidArgument", **unary) == 1
    assert page.total("grpc_server_msg_received_total", **unary) == 4
    assert page.total("grpc_server_msg_sent_total", **unary) == 3
    assert page.total("grpc_server_handling_seconds_bucket", le="+Inf", **unary) == 4

    stream = {"grpc_method": "AskStream", "grpc_type": "bidi_stream"}
    assert page.total("grpc_server_handled_total", grpc_code="OK", **stream) == 1
    assert page.total("grpc_server_msg_received_total", **stream) == 2
    assert page.total("grpc_server_msg_sent_total", **stream) == 2


def test_a_stream_that_its_caller_leaves_is_counted_as_ended(start_server):
    server = start_server()
    with server.stream() as stream:
        stream.ask(**QUESTION)
        stream.responses.cancel()
    assert scrape_after(server, 1).total("grpc_server_handled_total", grpc_method="AskStream") == 1


def test_no_label_takes_a_callers_value(start_server):
    server = start_server()
    for path in ["/canary.Service/Call", f"/{SERVICE}/Canary"]:
        with pytest.raises(grpc.RpcError) as refusal:
            server.channel.unary_unary(path)(b"", timeout=PATIENCE, metadata=[("who", "canary")])
        assert refusal.value.code() == grpc.StatusCode.UNIMPLEMENTED
    with pytest.raises(grpc.RpcError):
        server.call("Score", game={"rules": "canary"})
    question = {"id": "canary", "check_game": {"game": {"sgf": "(;RU[canary]PB[canary])"}}}
    server.call("AskBatch", questions=[question])

    page = scrape_after(server, 4)
    assert "canary" not in page.text.lower()
    assert page.total("grpc_server_handled_total", grpc_code="Unimplemented") == 2


def test_prometheus_scrapes_the_service(used_server, tmp_path):
    with prometheus_scraping(used_server.metrics_url, tmp_path) as query:
        # A scrape that takes longer than the interval fails, and the next one makes up for it.
        wait_for(lambda: query("up") == [1], "a scrape to succeed")
        assert query("tianyuan_rules_questions_total") == [11]
        assert query('sum(grpc_server_started_total{grpc_method="CheckGame"})') == [4]
