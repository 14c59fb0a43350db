"""Each metric in `released/metrics.json` is still exported, with its type and its labels."""

import json
import re

from fleet import Fleet
from programs import ROOT, wait_for
from refereeing import Table
from scraping import Scrape
from training import METRICS_URL, serving_engine, start_training

RELEASED = ROOT / "tests/released/metrics.json"


def exported(url):
    page = Scrape(url)
    found = {}
    # The parser's own names of counters lack their `_total`.
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)$", page.text, re.MULTILINE):
        series = f"{name}_count" if kind == "histogram" else name
        labels = {label for it in page.samples if it.name == series for label in it.labels}
        found[name] = {"type": kind, "labels": sorted(labels)}
    return found


def assert_exports_what_was_released(process, url):
    released = json.loads(RELEASED.read_text())[process]
    lost = dict(released)

    def all_are_there():
        """Some appear only once there is something to say."""
        for name, now in exported(url).items():
            then = lost.get(name)
            if then and then["type"] == now["type"] and {*then["labels"]} <= {*now["labels"]}:
                del lost[name]
        return not lost

    try:
        wait_for(all_are_there, f"the metrics of {process}")
    finally:
        assert not lost


def test_the_service(start_server):
    server = start_server()
    table = Table(server)
    table.play("C3")
    table.events()
    table.act("white", "Resign")
    server.call("Score", game={"sgf": table.sgf()})
    assert_exports_what_was_released("service", server.metrics_url)


def test_the_engine(protos, tmp_path):
    with serving_engine(protos, tmp_path / "log") as engine:
        engine.call("ChooseMove", game={"size": 5}, visits=1)
        assert_exports_what_was_released("engine", engine.where["metrics"])


def test_training_in_one_process(tmp_path):
    with start_training(tmp_path / "run", tmp_path / "log") as trainer:
        assert_exports_what_was_released("train", trainer.wait_for_output(METRICS_URL)[0])


def test_a_learner_and_a_worker(tmp_path):
    with Fleet(tmp_path / "run", tmp_path) as fleet:
        for process, member in {"learner": fleet.learner(), "worker": fleet.worker()}.items():
            assert_exports_what_was_released(process, member.metrics_url())


def test_the_manual_lists_each():
    table = (ROOT / "docs/operations.md").read_text().partition("## Metrics")[2]
    listed = set(re.findall(r"`((?:grpc_server|tianyuan)_\w+)`", table))
    assert {name for names in json.loads(RELEASED.read_text()).values() for name in names} <= listed
