"""Functions that stand in for a net."""

import zlib

import numpy as np


def blank(_, legal):
    return np.zeros(legal.shape), np.zeros(len(legal))


def arbitrary(observation, legal):
    """Its outputs for a position depend on that alone."""
    rows = [np.random.default_rng(zlib.crc32(it.tobytes())) for it in observation.astype(np.uint8)]
    logits = np.array([row.normal(size=legal.shape[1]) for row in rows], np.float32)
    return logits, np.array([row.uniform(-0.9, 0.9) for row in rows], np.float32)


def counter(observation, legal):
    """It counts the stones in AlphaGo Zero's planes."""
    stones = observation[:, :2].sum((2, 3), dtype=int)
    return np.zeros(legal.shape), np.tanh((stones[:, 0] - stones[:, 1]) / 5)


def play_until(play, count, net=blank):
    games = []
    while len(games) < count:
        leaves = play.leaves()
        play.answer(*net(leaves.observation, leaves.legal))
        games += play.finished()
    return games
