"""The real Dockerfile and the real compose file, without Grafana. The tests share one project."""

import json
import math
import re
import time
import urllib.parse
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
from tianyuan.client import Client

from composing import Project, docker
from manual import block, changed, commands, inline, shell
from programs import PATIENCE, tianyuan, wait_for
from refereeing import FINISHED, Table, call, fails
from scraping import fetch
from training import TINY
from watching import queries

pytestmark = [pytest.mark.release, pytest.mark.system]

STARTED = ["service", "postgres", "engine", "learner", "worker", "prometheus"]


def slowly(probe, what):
    """Waits without taking the cores from the containers."""
    return wait_for(lambda: probe() or time.sleep(0.5), what, timeout=3 * PATIENCE)


def wait_until_healthy(project):
    def is_healthy():
        containers = project.containers()
        assert not [it["Name"] for it in containers if it["RestartCount"]]
        return all(it["State"]["Health"]["Status"] == "healthy" for it in containers)

    slowly(is_healthy, "every health check")


def up_scale_and_down():
    return commands(block("docs/deploy.md", "docker compose up"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("compose")
    with Project(scratch, TIANYUAN_SET=f"{TINY},save.model_seconds=2") as project:
        project.make_stand_ins()
        up, scale, _ = up_scale_and_down()
        try:
            for command in (up, changed(scale, {"worker=4": "worker=2"})):
                project.follow(" ".join([command, *STARTED]))
            wait_until_healthy(project)
            yield project
        finally:
            print(project.compose("logs", "--no-color", "--tail=20"))


@pytest.fixture
def service(project, protos):
    address = project.address("service", 50051)
    with grpc.insecure_channel(address) as channel, Client(address) as client:
        yield SimpleNamespace(protos=protos, games=protos.GameServiceStub(channel), client=client)


@pytest.fixture
def ask(project):
    """The numbers that Prometheus has for a query."""
    url = f"http://{project.address('prometheus', 9090)}/api/v1/query?"

    def numbers(query):
        found = json.loads(fetch(url + urllib.parse.urlencode({"query": query})))["data"]["result"]
        return [value for it in found if math.isfinite(value := float(it["value"][1]))]

    return numbers


def play_a_game(service):
    table = Table(service, komi=0.5)
    marking = table.play(FINISHED).agreement.marking
    table.act("white", "AcceptCount", marking=marking)
    assert table.act("black", "AcceptCount", marking=marking).game.result == "B+4.5"
    assert service.client.score(table.sgf()).result == "B+4.5"
    assert service.client.choose_move({"size": 5}, visits=1).move
    return table


def test_a_game_is_played_to_its_result(service):
    assert play_a_game(service).state().result == "B+4.5"


def test_every_query_of_the_dashboards_the_alerts_and_the_manual_has_data(service, ask):
    unanswered = queries() | {
        block("docs/alerts.md", "sum by"),
        inline("docs/operations.md", "rate("),
    }

    def all_are_answered():
        play_a_game(service)  # A rate needs calls between two scrapes.
        with fails("NOT_FOUND"):
            call(service, "GetGame", game_id="0" * 16)
        unanswered.difference_update([query for query in unanswered if ask(query)])
        return not unanswered

    try:
        slowly(all_are_answered, "data")
    finally:
        assert not unanswered
    assert not ask("tianyuan_no_such_thing")
    assert not ask('ALERTS{alertstate="firing"}')


def test_both_workers_feed_the_learner_and_play_its_new_models(ask):
    def wait_to_grow(query, series):
        before = slowly(lambda: len(found := ask(query)) == series and found, query)
        slowly(lambda: min(ask(query)) > max(before), f"{query} to grow")

    slowly(lambda: ask("sum(up)") == [5], "every target")
    slowly(lambda: len(ask("tianyuan_selfplay_games_total > 0")) == 2, "games of both workers")
    wait_to_grow('tianyuan_selfplay_model_steps{job="tianyuan-worker"}', series=2)
    assert ask('tianyuan_train_games_total{job="tianyuan-learner"} > 0')


def test_nothing_runs_as_root_and_ports_are_on_loopback(project):
    containers = project.containers()
    assert len(containers) == len(STARTED) + 1
    for container in containers:
        status = Path(f"/proc/{container['State']['Pid']}/status").read_text()
        assert "\nUid:\t0\t" not in status, container["Name"]

    services = project.services()
    assert services.keys() == {*STARTED, "grafana"}
    for name, settings in services.items():
        assert "healthcheck" in settings, name
        assert all("127.0.0.1" in str(port) for port in settings.get("ports", [])), name


def test_only_the_trainers_image_has_libtorch(project):
    def torch_files(service):
        script = "shopt -s globstar nullglob; echo /{bin,data,lib,opt,usr}/**/*torch*"
        return docker("exec", project.containers(service)[0]["Id"], "bash", "-c", script).stdout

    assert "libtorch_cpu.so" in torch_files("learner")
    assert not torch_files("service").strip()
    assert not torch_files("engine").strip()


def test_the_images_are_built_alone_and_the_service_keeps_games_in_its_volume(project):
    build_service, *builds, start = commands(block("docs/deploy.md", "docker build"))
    for build, command in zip(builds, ("serve", "train"), strict=True):
        (image,) = json.loads(docker("inspect", project.build(build)).stdout)
        assert image["Config"]["Entrypoint"] == ["tianyuan-selfplay"]
        assert image["Config"]["Cmd"] == [command]
    # Alone, the service's dependencies have other features, and the stand-in cannot compile.
    image = project.build(changed(build_service, {"SERVICE_ONLY=true": "SERVICE_ONLY=false"}))

    # A free port, and a nameless volume, which goes with the container.
    own = {":50051:": "::", "games:/data": "/data", "tianyuan-service": image}
    alone = shell(changed(start, {"docker run": "docker run --detach"} | own)).strip()
    try:
        address = docker("port", alone, 50051).stdout.strip()
        health = ["health", address, "--service", "tianyuan.v1.GameService"]
        slowly(lambda: tianyuan(*health, status=None).returncode == 0, "the games")
        docker("exec", alone, "bash", "-c", "test -s /data/tianyuan.db")
    finally:
        docker("rm", "--force", "--volumes", alone)


def test_the_log_the_report_and_a_backup_are_fetched(project, service, tmp_path):
    play_a_game(service)
    assert "serving" in project.follow(inline("docs/alerts.md", "docker compose logs"))
    project.follow(block("docs/deploy.md", "pg_dump"), cwd=tmp_path)
    assert "</html>" in (tmp_path / "report.html").read_text()
    assert re.search(r"^COPY .*events.*\n[^\\]", (tmp_path / "games.sql").read_text(), re.MULTILINE)


def test_games_and_the_run_outlive_their_containers(project, service):
    game = play_a_game(service).id
    project.compose("stop")
    assert not [it["Name"] for it in project.containers() if it["State"]["ExitCode"] != 0]
    project.follow(up_scale_and_down()[-1])

    without_training = inline("docs/deploy.md", "docker compose up")
    project.follow(changed(without_training, {" up ": " up --detach ", " grafana": ""}))
    labels = [container["Config"]["Labels"] for container in project.containers()]
    started = {it["com.docker.compose.service"] for it in labels}
    assert started == {*STARTED} - {"learner", "worker"}
    project.compose("up", "--detach", "learner")
    wait_until_healthy(project)
    with Client(project.address("service", 50051)) as client:
        assert client.call("GameService/GetGame", game_id=game).game.result == "B+4.5"
    assert "resuming" in project.compose("logs", "learner")
