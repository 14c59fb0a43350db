"""`make run`, the first thing that a newcomer types."""

import contextlib
import os
import re
import signal

import grpc
import pytest
from tianyuan.client import Client

from programs import ROOT, Background, wait_for
from scraping import Scrape
from training import METRICS_URL, TINY

pytestmark = pytest.mark.release


def has_both_opponents(address):
    asked = {"game": {"size": 5}, "visits": 1}
    with contextlib.suppress(grpc.RpcError), Client(address) as client:
        answers = [
            client.call("EngineService/Analyze", built_in=it, **asked) for it in (False, True)
        ]
        return answers[0].analysis.model_steps != answers[1].analysis.model_steps


def test_make_run_serves_and_trains_and_goes_on_after_ctrl_c(tmp_path):
    names = ("LISTEN", "ENGINE", "SERVICE_METRICS", "TRAIN_METRICS")
    ports = [f"DB={tmp_path / 'games.db'}", *(f"{name}=127.0.0.1:0" for name in names)]
    # It is built already, and another test may hold cargo's lock.
    make = [
        "make",
        "-C",
        ROOT,
        "--old-file=build",
        "run",
        f"RUN={tmp_path / 'run'}",
        f"TRAIN=--set {TINY}",
        *ports,
    ]
    for first_words in ("training", r"resuming games=[1-9]"):
        with Background(make, tmp_path / "log") as both:
            both.wait_for_output(re.compile(first_words))
            service, trainer = (
                both.wait_for_output(re.compile(f"INFO {word} .*({METRICS_URL.pattern})"))[1]
                for word in ("serving", "training")
            )
            assert "grpc_server_started_total" in Scrape(service).text
            wait_for(lambda url=trainer: Scrape(url).total("tianyuan_train_steps_total"), "a step")
            address = both.wait_for_output(re.compile(r"INFO serving grpc=(\S+) page"))[1]
            wait_for(lambda at=address: has_both_opponents(at), "the engine")
            # As a terminal does, to the whole group.
            os.killpg(both.process.pid, signal.SIGINT)
            both.exit_status()
            assert "INFO stopped" in both.output()
            assert "INFO saved" in both.output()
