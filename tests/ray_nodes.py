"""A Ray cluster of several nodes on this machine, in a process of its own.

It prints its address. Each line of its input is `add`, or the start of the id of a node to kill.
"""

import sys

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 2, "object_store_memory": 80 << 20}


def main():
    # By default, Ray takes a quarter of a minute to give a node up.
    checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
    cluster = Cluster()
    cluster.add_node(**NODE | {"num_cpus": 0}, include_dashboard=False, _system_config=checks)
    for _ in range(2):
        cluster.add_node(**NODE)
    print(f"listening on {cluster.address}", flush=True)
    for line in sys.stdin:
        if line == "add\n":
            cluster.add_node(**NODE)
            print("added", flush=True)
            continue
        (node,) = (node for node in cluster.worker_nodes if node.node_id.startswith(line.strip()))
        cluster.remove_node(node, allow_graceful=False)
        print("killed", flush=True)
    cluster.shutdown()


if __name__ == "__main__":
    main()
