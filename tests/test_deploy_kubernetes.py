"""The manifests, before a real API server. It has no nodes, so no pod runs."""

import contextlib
import json
import re
import secrets
import shlex

import pytest
import yaml

from manual import block, changed, commands, inline
from postgres import free_port
from programs import ROOT, Background, binary, need, run, wait_for
from watching import PROMETHEUS

pytestmark = [pytest.mark.release, pytest.mark.system]

STRICT = ["--validate=strict", "--warnings-as-errors"]


@contextlib.contextmanager
def api_server(folder, port, token):
    client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = [
        need("etcd"),
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={client}",
        f"--advertise-client-urls={client}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
        "--unsafe-no-fsync",
    ]
    key, tokens = folder / "accounts.key", folder / "tokens.csv"
    run(need("openssl"), "genrsa", "-out", key, 2048)
    tokens.write_text(f"{token},admin,admin,system:masters\n")
    server = [
        need("kube-apiserver"),
        f"--etcd-servers={client}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        f"--token-auth-file={tokens}",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    with Background(etcd, folder / "etcd.log"), Background(server, folder / "log") as running:
        running.wait_for_output(re.compile("Serving securely"))
        yield


def arguments(command):
    program, *rest = shlex.split(command)
    assert program == "kubectl"
    return rest


def for_the_service():
    return map(arguments, commands(block("docs/deploy.md", "deploy/kubernetes/service")))


def for_a_run():
    return map(arguments, commands(block("docs/deploy.md", "deploy/kubernetes/run")))


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder, port, token = tmp_path_factory.mktemp("cluster"), free_port(), secrets.token_hex()
    (folder / "config").touch()  # So that the developer's own clusters are out of reach.
    command = [
        need("kubectl"),
        f"--kubeconfig={folder / 'config'}",
        f"--cache-dir={folder / 'cache'}",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={folder / 'apiserver.crt'}",
        f"--token={token}",
    ]

    def call(*arguments, **options):
        return run(*command, *arguments, cwd=ROOT, **options)

    with api_server(folder, port, token):
        wait_for(lambda: call("get", "--raw=/readyz", status=None).returncode == 0, "the server")
        for apply, *_ in (for_the_service(), for_a_run()):
            applied = call(*apply, *STRICT, "-o", "json").stdout
            namespace = json.loads(applied)["items"][0]["metadata"]["name"]
            # A controller would make it.
            call("create", "serviceaccount", "default", "-n", namespace)
        yield call


def stored(kubectl, kinds):
    chosen = ["--all-namespaces", "--field-selector=metadata.namespace!=default"]
    return json.loads(kubectl("get", kinds, *chosen, "-o", "json").stdout)["items"]


@pytest.fixture
def pods(kubectl):
    """What each deployment would create, by its name."""
    found = {}
    for deployment in stored(kubectl, "deployments"):
        pod = {"apiVersion": "v1", "kind": "Pod", **deployment["spec"]["template"]}
        pod["metadata"] |= {key: deployment["metadata"][key] for key in ("name", "namespace")}
        found[pod["metadata"]["name"]] = pod
    assert found.keys() == {"service", "engine", "learner", "worker"}
    return found


def submit(kubectl, pod, **options):
    return kubectl("create", *STRICT, "--dry-run=server", "-f-", stdin=json.dumps(pod), **options)


def test_every_pod_is_admitted_under_restricted_security(kubectl, pods):
    for pod in pods.values():
        submit(kubectl, pod)


@pytest.mark.parametrize("name", ["service", "worker"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"securityContext": {"runAsUser": 0}}, 'forbidden: violates PodSecurity "restricted'),
        ({"restartPolicies": "Always"}, 'unknown field "spec.restartPolicies"'),
    ],
)
def test_the_server_refuses_a_spoilt_pod(kubectl, pods, name, change, words):
    pods[name]["spec"] |= change
    assert words in submit(kubectl, pods[name], status=1).stderr


def test_each_service_leads_to_a_port_of_its_pods(kubectl, pods):
    services = stored(kubectl, "services")
    assert len(services) == 2
    for service in services:
        pod, (port,) = pods[service["metadata"]["name"]], service["spec"]["ports"]
        assert service["spec"]["selector"] == pod["metadata"]["labels"]
        ports = {it["name"]: it["containerPort"] for it in pod["spec"]["containers"][0]["ports"]}
        assert ports[port["targetPort"]] == port["port"]


def secret_for(kubectl, pod, name):
    namespace = pod["metadata"]["namespace"]
    return json.loads(kubectl("get", "secret", name, "-n", namespace, "-o", "json").stdout)["data"]


def test_the_manual_gives_the_service_its_secret_and_finds_its_pod(kubectl, pods):
    _, make_secret, forward = for_the_service()
    kubectl(*make_secret)
    pod = pods["service"]
    sources = [variable.get("valueFrom", {}) for variable in pod["spec"]["containers"][0]["env"]]
    wanted = [source["secretKeyRef"] for source in sources if "secretKeyRef" in source]
    (name,) = {it["name"] for it in wanted}
    assert secret_for(kubectl, pod, name).keys() == {it["key"] for it in wanted}

    kubectl("create", "-f-", stdin=json.dumps(pod))
    # It says so only once it has found the service, its port and its pod.
    assert "pod is not running" in kubectl(*forward, status=1).stderr
    kubectl(*arguments(changed(inline("docs/alerts.md", "kubectl"), {"POD": "service"})))


def test_the_manual_gives_a_run_its_keys_and_more_workers(kubectl, pods):
    _, *rest = for_a_run()
    for command in rest:
        kubectl(*command)
    deployments = {it["metadata"]["name"]: it["spec"] for it in stored(kubectl, "deployments")}
    for role in ("learner", "worker"):
        sources = pods[role]["spec"]["containers"][0]["envFrom"]
        (name,) = (source["secretRef"]["name"] for source in sources if "secretRef" in source)
        keys = secret_for(kubectl, pods[role], name).keys()
        assert keys == {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}
        noted = deployments[role]["template"]["metadata"]["annotations"]
        assert "kubectl.kubernetes.io/restartedAt" in noted
    assert (deployments["learner"]["replicas"], deployments["worker"]["replicas"]) == (1, 100)


def test_the_binaries_know_every_variable_that_they_are_given(kubectl, pods):
    maps = {it["metadata"]["name"]: it.get("data") for it in stored(kubectl, "configmaps")}
    for name, pod in pods.items():
        (container,) = pod["spec"]["containers"]
        given = {variable["name"] for variable in container["env"]}
        for source in container.get("envFrom", []):
            if "configMapRef" in source:
                given |= maps[source["configMapRef"]["name"]].keys()
        program = binary("tianyuan" if name == "service" else "tianyuan-selfplay")
        known = re.findall(r"TIANYUAN_\w+", run(program, *container["args"], "--help").stdout)
        assert {it for it in given if it.startswith("TIANYUAN_")} <= set(known)


def test_the_pods_are_labelled_for_the_jobs_that_the_rules_expect(pods):
    jobs = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())["scrape_configs"]
    labels = [pod["metadata"]["labels"] for pod in pods.values()]
    names = {f"tianyuan-{it['app.kubernetes.io/component']}" for it in labels}
    assert names == {job["job_name"] for job in jobs}
    for pod in pods.values():
        assert "metrics" in [port["name"] for port in pod["spec"]["containers"][0]["ports"]]
