"""Reads the dashboards and the alerts in `deploy/`."""

import json
import re

import yaml

from programs import ROOT

PROMETHEUS = ROOT / "deploy" / "prometheus"
GRAFANA = ROOT / "deploy" / "grafana"
# Words of the metrics that only a server with keys, TLS or KataGo has. Compose starts none.
OPTIONAL = re.compile("refused_keys|certificate|reload_ok|engine_restarts")


def alerts():
    groups = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def dashboards():
    return [json.loads(file.read_text()) for file in sorted(GRAFANA.glob("dashboards/*.json"))]


def panels():
    return [panel for dashboard in dashboards() for panel in dashboard["panels"]]


def queries(optional=False):
    """What the dashboards ask and the alerts compare: of the usual metrics, or of the others."""
    drawn = [target["expr"] for panel in panels() for target in panel["targets"]]
    watched = [re.fullmatch(r"(.+) (?:<|>|==) [\d.]+", alert["expr"])[1] for alert in alerts()]
    asked = {query.replace("$__rate_interval", "5m") for query in drawn + watched}
    return {query for query in asked if bool(OPTIONAL.search(query)) == optional}
