"""What a step returns."""

from dataclasses import dataclass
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
    """For the side that has just moved: 1 or −1 if two passes ended the game, else 0."""
    terminated: NDArray[np.bool_]
    """Whether two passes ended the game."""
    truncated: NDArray[np.bool_]
    """Whether `max_moves` cut it off."""
    to_move: NDArray[np.uint8]
    """0 for Black, 1 for White."""
    ownership: NDArray[np.int8]
    """`[game, row, column]`: in a game that has ended or been cut off, 1 for Black's area and −1
    for White's. It has no rows unless the environment was made with `ownership=True`."""


def unpack_bits(observation: NDArray[np.uint64], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Planes of `dtype="bits"` as bytes. `size` is the board's width and height."""
    width, height = size
    packed = np.ascontiguousarray(observation, dtype="<u8").view(np.uint8)
    bits = np.unpackbits(packed, axis=-1, count=width * height, bitorder="little")
    return bits.reshape(*observation.shape[:-1], height, width)
