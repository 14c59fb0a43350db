"""`tianyuan-cluster`: runs a learner and its workers on Ray, which places and restarts them."""


class LaunchError(Exception):
    """Why a launch did not start, or ended early."""
