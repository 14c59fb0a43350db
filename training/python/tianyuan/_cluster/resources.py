"""What a cluster's nodes have, and how many workers fit on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import ray


@dataclass(frozen=True)
class Resources:
    """What a node has, or a process reserves."""

    cpus: float
    gpus: float

    def __str__(self) -> str:
        return f"{self.cpus:g} CPU" + (f" and {self.gpus:g} GPU" if self.gpus else "")

    def holds(self, need: "Resources") -> float:
        """How many times the need fits."""
        pairs = [(self.cpus, need.cpus), (self.gpus, need.gpus)]
        fits = (math.floor(has / needs + 1e-9) for has, needs in pairs if needs)
        return min(fits, default=math.inf)


def nodes() -> list[Resources]:
    """The whole of each living node, whatever runs there now."""
    known = ray.nodes()  # type: ignore[no-untyped-call]
    alive = [node["Resources"] for node in known if node["Alive"]]
    return [Resources(node.get("CPU", 0), node.get("GPU", 0)) for node in alive]


def room(cluster: Sequence[Resources], learner: Resources, worker: Resources) -> int | None:
    """The most workers that fit beside the learner, or None if no node holds the learner."""
    displaced = [
        node.holds(worker)
        - Resources(node.cpus - learner.cpus, node.gpus - learner.gpus).holds(worker)
        for node in cluster
        if node.holds(learner)
    ]
    return int(sum(node.holds(worker) for node in cluster) - min(displaced)) if displaced else None
