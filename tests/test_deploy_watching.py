"""Prometheus's configuration and rules, and Grafana's. The compose test runs most queries."""

import re

import yaml

from manual import inline, shell
from programs import ROOT, need, run, wait_for
from scraping import prometheus_scraping
from watching import GRAFANA, PROMETHEUS, alerts, dashboards, panels, queries


def test_promtool_accepts_the_configuration_and_the_rules_pass_their_tests():
    run(need("promtool"), "check", "config", PROMETHEUS / "prometheus.yml")
    assert "SUCCESS" in shell(inline("docs/alerts.md", "promtool"), cwd=ROOT)


def test_every_alert_has_a_test_and_links_to_its_section_of_the_docs():
    names = [alert["alert"] for alert in alerts()]
    tested = re.findall(r"alertname\W+(Tianyuan\w+)", (PROMETHEUS / "rules.test.yml").read_text())
    assert set(tested) == set(names)
    assert re.findall(r"^### (\w+)$", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE) == names
    for alert in alerts():
        assert alert["annotations"]["runbook"] == f"docs/alerts.md#{alert['alert'].lower()}"


def test_every_metric_that_is_asked_for_is_in_the_manual():
    asked = "\n".join([*queries(), *queries(optional=True)])
    asked += (PROMETHEUS / "recording.yml").read_text()
    names = re.findall(r"(?<![\w:])((?:grpc_server|process|tianyuan)_\w+)", asked)
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/operations.md").read_text())
    assert names
    assert {name.removesuffix("_bucket") for name in names} - {*listed} == set()


def test_the_queries_about_keys_tls_and_katago_have_data(start_server, tmp_path):
    new = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-days", 30, "-subj", "/CN=server"]
    run(need("openssl"), *new, "-keyout", "key", "-out", "certificate", cwd=tmp_path)
    (tmp_path / "keys").write_text("first-key-0123456789")
    flags = ["--tls-cert", tmp_path / "certificate", "--tls-key", tmp_path / "key"]
    flags += ["--api-keys-file", tmp_path / "keys", "--engine", "katago:false"]
    server = start_server(*flags)
    with prometheus_scraping(server.metrics_url, tmp_path, [PROMETHEUS / "recording.yml"]) as ask:
        for query in queries(optional=True):
            wait_for(lambda query=query: ask(query), f"data for {query}")
        (days,) = ask("instance:tianyuan_certificate_left:days")
        assert round(days) == 30


def test_grafana_is_given_its_dashboards_and_their_data_source():
    def provisioned(kind, key):
        (file,) = GRAFANA.glob(f"provisioning/{kind}/*.yml")
        (only,) = yaml.safe_load(file.read_text())[key]
        return only

    source = provisioned("datasources", "datasources")
    assert {panel["datasource"]["uid"] for panel in panels()} == {source["uid"]}
    assert [board["uid"] for board in dashboards()] == ["tianyuan-service", "tianyuan-training"]

    grafana = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["grafana"]
    mounts = {
        inside: ROOT / here for here, inside, *_ in (v.split(":") for v in grafana["volumes"])
    }
    folder = provisioned("dashboards", "providers")["options"]["path"]
    assert mounts[folder] == GRAFANA / "dashboards"
    for kind in ("datasources", "dashboards"):
        assert mounts[f"/etc/grafana/provisioning/{kind}"] == GRAFANA / "provisioning" / kind
