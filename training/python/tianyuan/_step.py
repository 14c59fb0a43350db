"""What a step returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Step:
    """Every game after a step. The first axis of each array is the game.

    A release may add arrays, so they are read by name, and a step cannot be unpacked.
    """

    observation: NDArray[Any]
    """`[game, plane, row, column]`, seen by the side to move. As bits, `[game, plane, word]`."""
    legal: NDArray[np.bool_]
    """`[game, action]`, superko included. The pass is always legal."""
    reward: NDArray[np.float32]
    """For the side that has just moved: 1 or −1 if two passes ended the game, else 0. With
    `count_truncated`, a game that is cut off has one too."""
    terminated: NDArray[np.bool_]
    """Whether two passes ended the game."""
    truncated: NDArray[np.bool_]
    """Whether `max_moves` cut it off."""
    to_move: NDArray[np.uint8]
    """0 for Black, 1 for White."""
    ownership: NDArray[np.int8]
    """`[game, row, column]`: in a game that has ended or been cut off, 1 for Black's area and −1
    for White's. It has no rows unless the environment was made with `ownership=True`."""
    black_lead: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))
    """In a game that has ended or been cut off, Black's lead by that area, with komi. Otherwise
    0."""
    hash: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Of the stones and the side to move, but not of the history that superko looks at."""


def unpack_bits(observation: NDArray[np.uint64], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Planes of `dtype="bits"` as bytes. `size` is the board's width and height."""
    width, height = size
    packed = np.ascontiguousarray(observation, dtype="<u8").view(np.uint8)
    bits = np.unpackbits(packed, axis=-1, count=width * height, bitorder="little")
    return bits.reshape(*observation.shape[:-1], height, width)
