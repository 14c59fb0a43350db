"""Reads a `/metrics` page as Prometheus does."""

import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from programs import PATIENCE, need, run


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
