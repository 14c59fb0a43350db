"""The service in front of an engine that is away, frozen or slow."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from tianyuan.client import Client

from programs import PATIENCE, tianyuan, wait_for
from refereeing import fails
from training import serving_engine


def is_engine_serving(server):
    asked = ("health", server.address, "--service", "tianyuan.v1.EngineService")
    return tianyuan(*asked, status=None).returncode == 0


def choose_move(server):
    with Client(server.address, timeout=None) as client:
        return client.choose_move({"size": 9}, visits=1).move


def test_health_follows_the_engine_and_a_frozen_one_holds_no_call(start_server, protos, tmp_path):
    with serving_engine(protos, tmp_path / "engine") as engine:
        server = start_server("--engine", engine.where["grpc"], "--engine-seconds", 10 * PATIENCE)
        wait_for(lambda: is_engine_serving(server), "the engine")
        assert choose_move(server)
        engine.process.send_signal(signal.SIGSTOP)
        with fails("UNAVAILABLE", "does not answer"):
            choose_move(server)
        wait_for(lambda: not is_engine_serving(server), "the freeze to show")
        engine.process.send_signal(signal.SIGCONT)
        wait_for(lambda: is_engine_serving(server), "the engine to be back")
        assert choose_move(server)
    wait_for(lambda: not is_engine_serving(server), "its end to show")
    assert not is_engine_serving(start_server("--engine", engine.where["grpc"]))
    tianyuan("health", server.address)


@pytest.fixture
def stuck_engine():
    """The address of a server that is healthy, but never ends a search."""
    released, host = threading.Event(), grpc.server(ThreadPoolExecutor())
    stuck = {"ChooseMove": grpc.unary_unary_rpc_method_handler(lambda *_: released.wait())}
    host.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("tianyuan.v1.EngineService", stuck)]
    )
    port = host.add_insecure_port("127.0.0.1:0")
    host.start()
    yield f"127.0.0.1:{port}"
    released.set()
    host.stop(None)


def test_a_search_that_never_ends_is_given_up(start_server, stuck_engine):
    with fails("UNAVAILABLE", "within 200ms"):
        choose_move(start_server("--engine", stuck_engine, "--engine-seconds", 0.2))
