"""Reads a `/metrics` page as Prometheus does."""

import contextlib
import json
import re
import urllib.parse
import urllib.request

import yaml
from prometheus_client.parser import text_string_to_metric_families

from programs import PATIENCE, Background, need, run


def fetch(url):
    """The text of a local page, whatever proxy the environment names."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=PATIENCE) as response:
        return response.read().decode()


class Scrape:
    """A metrics page at one moment."""

    def __init__(self, url):
        self.text = fetch(url)
        self.families = list(text_string_to_metric_families(self.text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def total(self, name, **labels):
        """The sum of the series of that name that have those labels; 0 if there are none."""
        return sum(
            sample.value
            for sample in self.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


def check_with_promtool(text):
    """Fails on any complaint of `promtool check metrics`."""
    assert text.strip(), "an empty page would pass"
    run(need("promtool"), "check", "metrics", stdin=text)


@contextlib.contextmanager
def prometheus_scraping(metrics_url, folder, rule_files=()):
    """Runs Prometheus on a service. It gives a function from a query to its series' values."""
    targets = [{"targets": [urllib.parse.urlsplit(metrics_url).netloc]}]
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(file) for file in rule_files],
        "scrape_configs": [{"job_name": "tianyuan-service", "static_configs": targets}],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    command = [
        need("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'series'}",
        "--web.listen-address=127.0.0.1:0",
    ]
    with Background(command, folder / "prometheus.log") as prometheus:
        address = prometheus.wait_for_output(re.compile(r"Listening on.*(127\.0\.0\.1:\d+)"))[1]
        prometheus.wait_for_output(re.compile("Server is ready"))

        def ask(query):
            page = fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}")
            return [float(series["value"][1]) for series in json.loads(page)["data"]["result"]]

        yield ask
