"""Turning and mirroring boards, policies and actions alike."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tianyuan import _core


class Symmetry:
    """One way to turn or mirror a board. Get them from `symmetries`.

    Those of 3×3 take a corner to every corner, and each has an inverse:

        >>> sorted({int(turn.actions(0)) for turn in symmetries(3)})
        [0, 2, 6, 8]
        >>> turn = symmetries(3)[5]
        >>> turn.inverse.actions(turn.actions([1, 9])).tolist()
        [1, 9]
    """

    def __init__(self, *, _targets: ArrayLike) -> None:
        self._targets = np.asarray(_targets, np.int64)
        self._sources = np.argsort(self._targets)

    @property
    def inverse(self) -> "Symmetry":
        """The one that undoes it."""
        return Symmetry(_targets=self._sources)

    def actions(self, actions: ArrayLike) -> NDArray[np.int64]:
        """Where these actions go. A pass stays a pass."""
        return np.take(self._targets, np.asarray(actions))

    def policy(self, values: ArrayLike) -> NDArray[Any]:
        """Turns `[..., action]`, such as a policy or a legal mask."""
        given = np.asarray(values)
        if given.shape[-1:] != self._sources.shape:
            raise ValueError(f"shape {given.shape} does not end in {len(self._sources)} actions")
        return given[..., self._sources]

    def board(self, values: ArrayLike) -> NDArray[Any]:
        """Turns `[..., row, column]`, such as planes or ownership."""
        given, points = np.asarray(values), len(self._sources) - 1
        if np.prod(given.shape[-2:]) != points:
            raise ValueError(f"shape {given.shape} does not end in a board of {points} points")
        flat = given.reshape(*given.shape[:-2], points)
        return flat[..., self._sources[:-1]].reshape(given.shape)


def symmetries(size: int | tuple[int, int] | str) -> list[Symmetry]:
    """The eight of a square board, or the four of a rectangle. The first changes nothing."""
    return [Symmetry(_targets=targets) for targets in _core.symmetries(size)]
