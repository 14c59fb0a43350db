"""TLS, API keys and traces."""

import http.client
import queue
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from tianyuan.client import Client

from programs import PATIENCE, need, run, tianyuan, wait_for
from refereeing import fails
from scraping import Scrape
from serving import FLAGS
from training import serving_engine

KEYS = ["first-key-0123456789", "second-key-0123456789"]
GAME = {"size": 9}


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """Certificates and keys by OpenSSL. An authority signs all but the stranger's."""
    folder = tmp_path_factory.mktemp("pem")
    new = [need("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-days", "2"]
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    signed = [*leaf, "-CA", "ca.crt", "-CAkey", "ca.key"]
    for name, flags in {"ca": [], "server": signed, "client": signed, "stranger": leaf}.items():
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        run(*new, *files, *flags, cwd=folder)
    return folder


def tls(pem, name="server"):
    return ["--tls-cert", pem / f"{name}.crt", "--tls-key", pem / f"{name}.key"]


def ask_over_tls(server, pem, name=None):
    own = [(pem / f"{name}.{kind}").read_bytes() for kind in ("key", "crt") if name]
    credentials = grpc.ssl_channel_credentials((pem / "ca.crt").read_bytes(), *own)
    with Client(server.address, credentials=credentials) as client:
        return client.check_move(GAME, "E5").legal


def test_tls_serves_grpc_and_the_page_and_nothing_in_the_clear(start_server, pem):
    server = start_server(*tls(pem))
    assert ask_over_tls(server, pem)
    context = ssl.create_default_context(cafile=pem / "ca.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    page = http.client.HTTPSConnection(server.address, context=context, timeout=PATIENCE)
    page.request("GET", "/")
    assert page.getresponse().status == 200
    with fails("UNAVAILABLE"):
        server.call("CheckMove", game=GAME, move="E5")


def test_a_renewed_certificate_is_served_without_a_restart(start_server, pem, tmp_path):
    def install(name, *kinds):
        for kind in kinds:
            (tmp_path / f"server.{kind}").write_bytes((pem / f"{name}.{kind}").read_bytes())

    def gauge(name):
        return Scrape(server.metrics_url).total(f"tianyuan_server_{name}")

    install("stranger", "crt", "key")
    server = start_server(*tls(tmp_path))
    with fails("UNAVAILABLE"):
        ask_over_tls(server, pem)
    install("server", "crt")
    wait_for(lambda: "does not go with" in server.output(), "the warning")
    install("server", "key")
    wait_for(lambda: "reloaded the TLS" in server.output() and gauge("reload_ok"), "the reload")
    assert ask_over_tls(server, pem)
    ends = run(need("openssl"), "x509", "-noout", "-enddate", "-in", pem / "server.crt").stdout
    assert gauge("certificate_expiry_timestamp_seconds") == ssl.cert_time_to_seconds(
        ends[9:].strip()
    )


def test_mutual_tls_lets_in_only_the_authoritys_clients(start_server, pem):
    server = start_server(*tls(pem), "--tls-client-ca", pem / "ca.crt")
    assert ask_over_tls(server, pem, "client")
    for name in (None, "stranger"):
        with fails("UNAVAILABLE"):
            ask_over_tls(server, pem, name)
    health = ["health", server.address, "--tls-ca", pem / "ca.crt"]
    assert tianyuan(*health, *tls(pem, "client")).stdout == "serving\n"
    tianyuan(*health, status=2)
    assert "give --tls-ca" in tianyuan("health", server.address, status=2).stderr


def test_curl_gets_every_early_refusal_over_http_2(start_server, pem):
    server = start_server(*tls(pem), "--api-keys", KEYS[0])
    curl = [need("curl"), "-sS", "--noproxy", "*", "--cacert", pem / "ca.crt"]
    url = f"https://{server.address}/tianyuan.v1.GameService/ListGames"
    for _ in range(15):
        assert "UNAUTHENTICATED" in run(*curl, "--json", "{}", url).stdout
        assert "Content-Type" in run(*curl, "--data", "{}", url).stdout


def test_an_engine_that_wants_a_key_is_explained_and_logged_once(start_server, protos, tmp_path):
    with serving_engine(protos, tmp_path / "engine", "--api-keys", KEYS[0]) as engine:
        server = start_server("--engine", f"http://{engine.where['grpc']}")
        for _ in range(2):
            with fails("UNAVAILABLE", "the service sends none"), Client(server.address) as client:
                client.call("EngineService/ChooseMove", game=GAME)
    assert server.output().count("the engine is away") == 1


def test_wrong_files_are_named_and_an_empty_list_of_keys_opens_nothing(pem, tmp_path):
    (tmp_path / "keys").write_text("# none yet\n")
    for flags, words in [
        ([*tls(pem)[:3], pem / "client.key"], "does not go with"),
        ([*tls(pem)[:3], pem / "server.crt"], "no unencrypted private key"),
        ([*tls(pem), "--tls-client-ca", pem / "ca.key"], "no certificate"),
        (["--tls-client-ca", pem / "ca.crt"], "--tls-cert"),
        (["--api-keys-file", tmp_path / "keys"], "none is given"),
        (["--api-keys", f"{KEYS[0]},hunter2"], "API key 2 must be at least 16"),
    ]:
        said = tianyuan("serve", *FLAGS, *flags, status=2, cwd=tmp_path).stderr
        assert (words in said, "hunter2" in said) == (True, False), said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_call_but_health_needs_a_key_which_is_never_shown(
    start_server, protos, tmp_path, encoding
):
    (tmp_path / "keys").write_bytes(f"# Ann's\r\n {KEYS[0]} \r\n\r\n".encode(encoding))
    env = {"TIANYUAN_API_KEYS": KEYS[1], "RUST_LOG": "trace"}
    server = start_server("--api-keys-file", tmp_path / "keys", env=env)
    for key in KEYS:
        with Client(server.address, api_key=key) as client:
            assert client.check_move(GAME, "E5").legal
    files = (protos.PlayRequest.DESCRIPTOR.file, protos.ScoreRequest.DESCRIPTOR.file)
    paths = [
        f"/{service.full_name}/{method.name}"
        for file in files
        for service in file.services_by_name.values()
        for method in service.methods
    ]
    for path in [*paths, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"]:
        for metadata in ([], [("authorization", f"Bearer {KEYS[0]}x")]):
            with fails("UNAUTHENTICATED", "API key"):
                server.channel.unary_unary(path)(b"", metadata=metadata, timeout=PATIENCE)
    for headers, status in [({}, 401), ({"X-Api-Key": KEYS[0]}, 200)]:
        web = http.client.HTTPConnection(server.address, timeout=PATIENCE)
        path = "/tianyuan.v1.RulesService/ListRuleSets"
        web.request("POST", path, "{}", {"Content-Type": "application/json"} | headers)
        assert web.getresponse().status == status
    assert health_pb2_grpc.HealthStub(server.channel).Check(health_pb2.HealthCheckRequest()).status

    shown = server.output() + Scrape(server.metrics_url).text
    shown += tianyuan("serve", "--help", env=env).stdout
    assert "Unauthenticated" in shown
    assert not any(key in shown for key in KEYS)


def test_it_warns_when_it_is_open_without_a_key(start_server, tmp_path):
    assert "without a key" not in start_server().output()
    # It warns once it has the port, and ends at the database, so it never serves the network.
    flags = ["--listen", "0.0.0.0:0", *FLAGS[2:], "--db", tmp_path / "missing" / "games.db"]
    assert "without a key" in tianyuan("serve", *flags, status=2).stderr
    keyed = tianyuan("serve", *flags, "--api-keys", KEYS[0], status=2).stderr
    assert ("without a key" in keyed, "unencrypted" in keyed) == (False, True)


def test_health_says_by_its_exit_status_whether_a_service_is_there(server):
    tianyuan("health", server.address, "--service", "tianyuan.v1.GameService")
    absent = tianyuan("health", server.address, "--service", "tianyuan.v1.EngineService", status=2)
    assert "no such service" in absent.stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = tianyuan("health", f"127.0.0.1:{closed.getsockname()[1]}", status=2).stderr
    assert "refused" in said


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.received = queue.SimpleQueue()

    def Export(self, request, _):  # noqa: N802
        self.received.put(request)
        return trace_service_pb2.ExportTraceServiceResponse()


def test_a_span_joins_the_callers_trace_and_is_sent_before_the_end(start_server, protos):
    collector, host = Collector(), grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, host)
    port = host.add_insecure_port("127.0.0.1:0")
    host.start()
    env = {"RUST_LOG": "info,tianyuan::calls=debug", "OTEL_BSP_SCHEDULE_DELAY": "600000"}
    server = start_server("--otlp", f"http://127.0.0.1:{port}", env=env)
    trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
    request = protos.CheckMoveRequest(game=GAME, move="E5")
    for sampled in ("00", "01"):
        server.stub.CheckMove(request, metadata=[("traceparent", f"00-{trace}-{parent}-{sampled}")])
    with fails("INVALID_ARGUMENT"):
        server.call("Score")
    server.process.terminate()
    assert server.exit_status() == 0
    (sent,) = collector.received.get(timeout=PATIENCE).resource_spans
    host.stop(None)

    assert {it.key: it.value.string_value for it in sent.resource.attributes}[
        "service.name"
    ] == "tianyuan"
    joined, own = sorted(sent.scope_spans[0].spans, key=lambda span: span.name)
    assert joined.name == "tianyuan.v1.RulesService/CheckMove"
    assert (joined.trace_id.hex(), joined.parent_span_id.hex()) == (trace, parent)
    assert (own.parent_span_id, own.attributes[-1].value.int_value) == (b"", 3)
    assert trace in [line.get("trace_id") for line in server.logs()]
