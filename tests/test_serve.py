"""`tianyuan serve` as an operator meets it: settings, logs, health, reflection and shutdown."""

import re
import signal
import socket

import grpc
import pytest
from google.protobuf import descriptor_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2

from programs import PATIENCE, Background, binary, tianyuan, wait_for
from scraping import Scrape
from serving import FLAGS, FREE_PORT, SERVICE

QUESTION = {"check_move": {"game": {"size": 9}, "move": "E5"}}
Health = health_pb2.HealthCheckResponse


def test_health(server):
    def status(service):
        request = health_pb2.HealthCheckRequest(service=service)
        return health_pb2_grpc.HealthStub(server.channel).Check(request, timeout=PATIENCE).status

    assert status("") == status(SERVICE) == Health.SERVING
    with pytest.raises(grpc.RpcError) as refusal:
        status("tianyuan.v1.Absent")
    assert refusal.value.code() == grpc.StatusCode.NOT_FOUND


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection(server, protos, version):
    # grpcio ships only v1alpha, whose messages are the same as v1's.
    request = reflection_pb2.ServerReflectionRequest
    reflect = server.channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        request.SerializeToString,
        reflection_pb2.ServerReflectionResponse.FromString,
    )
    requests = [request(list_services=""), request(file_containing_symbol=SERVICE)]
    listed, described = reflect(iter(requests), timeout=PATIENCE)
    names = {service.name for service in listed.list_services_response.service}
    assert {SERVICE, "grpc.health.v1.Health"} <= names

    encoded = described.file_descriptor_response.file_descriptor_proto[0]
    (service,) = descriptor_pb2.FileDescriptorProto.FromString(encoded).service
    ours = protos.ScoreRequest.DESCRIPTOR.file.services_by_name["RulesService"]
    assert [method.name for method in service.method] == [method.name for method in ours.methods]


def test_every_flag_has_a_variable():
    usage = tianyuan("serve", "--help").stdout
    flags = set(re.findall(r"^\s+--([a-z-]+)", usage, re.MULTILINE))
    assert {"listen", "metrics"} <= flags
    for flag in flags:
        assert re.search(rf"TIANYUAN_{flag.upper().replace('-', '_')}[=\]]", usage)


def test_variables_stand_in_for_flags(start_server):
    env = {"TIANYUAN_LISTEN": FREE_PORT, "TIANYUAN_METRICS": FREE_PORT, "TIANYUAN_LOG_JSON": "1"}
    # Asked first, because a server that ignored them would take the default ports.
    usage = tianyuan("serve", "--help", env=env).stdout
    assert all(f"{name}={value}" in usage for name, value in env.items())

    server = start_server(base=[], env=env)
    assert not server.address.endswith(":50051")
    assert ":9464/" not in server.metrics_url
    assert server.call("CheckGame", game={}).legal
    assert Scrape(server.metrics_url).total("tianyuan_rules_questions_total") == 1


@pytest.mark.parametrize(("flag", "other"), [("--listen", "--metrics"), ("--metrics", "--listen")])
def test_a_port_in_use_is_a_clear_error(flag, other):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        (line,) = tianyuan("serve", flag, address, other, FREE_PORT, status=2).stderr.splitlines()
    assert address in line
    assert "in use" in line


def test_an_address_without_a_port_is_refused():
    done = tianyuan("serve", "--listen", "127.0.0.1", "--metrics", FREE_PORT, status=2)
    assert "HOST:PORT" in done.stderr


@pytest.mark.parametrize(("variable", "value"), [("MAX_BATCH", "0"), ("DRAIN_SECONDS", "soon")])
def test_a_bad_setting_is_refused_by_name(variable, value):
    done = tianyuan("serve", *FLAGS, env={f"TIANYUAN_{variable}": value}, status=2)
    assert variable.lower().replace("_", "-") in done.stderr


def test_json_logs(start_server):
    server = start_server(env={"RUST_LOG": "info,tianyuan=debug"})
    server.call("CheckGame", game={})
    wait_for(lambda: any(line.get("method") == "CheckGame" for line in server.logs()), "its log")
    server.process.terminate()
    assert server.exit_status() == 0
    logs = server.logs()
    assert all({"timestamp", "level", "message"} <= line.keys() for line in logs)
    assert (logs[0]["message"], logs[-1]["message"]) == ("serving", "stopped")


def test_plain_logs_give_the_addresses_without_colour_codes(tmp_path):
    command = [binary("tianyuan"), "serve", "--listen", FREE_PORT, "--metrics", FREE_PORT]
    with Background([*command, "--db", tmp_path / "games.db"], tmp_path / "log") as server:
        server.wait_for_output(
            re.compile(r"grpc=127\.0\.0\.1:\d+ page=\S+ metrics=http://\S+/metrics")
        )
        assert "\x1b" not in server.output()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_signal_lets_an_open_stream_finish(start_server, stop):
    server = start_server("--drain-seconds", 10 * PATIENCE)
    request = health_pb2.HealthCheckRequest(service=SERVICE)
    health = health_pb2_grpc.HealthStub(server.channel).Watch(request, timeout=PATIENCE)
    assert next(health).status == Health.SERVING
    with server.stream() as stream:
        assert stream.ask(**QUESTION).check_move.legal
        server.process.send_signal(stop)
        assert [response.status for response in health] == [Health.NOT_SERVING]
        assert stream.ask(**QUESTION).check_move.legal
        assert server.process.poll() is None
        assert stream.finish() == grpc.StatusCode.OK
    assert server.exit_status() == 0


def test_a_stream_that_outlasts_the_drain_is_cut_off(start_server):
    server = start_server("--drain-seconds", 0)
    with server.stream() as stream:
        assert stream.ask(**QUESTION).check_move.legal
        server.process.terminate()
        assert server.exit_status() == 0
        assert stream.responses.code() != grpc.StatusCode.OK
    assert any(line["level"] == "WARN" and "cut off" in line["message"] for line in server.logs())
