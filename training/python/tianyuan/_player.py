"""Who plays: a function that runs a net, or one of ours by its name."""

import contextlib
import inspect
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tianyuan import _arguments
from tianyuan._arguments import Dtype, Place, Planes
from tianyuan._core import Entrant

Evaluate = Callable[[NDArray[Any], NDArray[np.bool_]], Sequence[Any]]
Answers = tuple[NDArray[np.float32] | None, ...]


@dataclass(frozen=True, slots=True)
class Player:
    """A player with settings of its own. The call that it is given to fills in the rest.

    >>> import tianyuan
    >>> quick = Player("built-in", visits=1, name="quick")
    >>> tianyuan.match(quick, "random", games=2).records[0].players
    ('quick', 'random')
    """

    net: Evaluate | Place
    """A function, or a model, a run, `built-in`, `random` or `gtp:COMMAND`."""
    _: KW_ONLY
    visits: int | None = None
    """The positions that it looks at for each move. 1 is no search."""
    planes: Planes | None = None
    """Those that its function is shown."""
    dtype: Dtype | None = None
    """Their format."""
    name: str | None = None
    """What a table or a record calls it."""
    group: str | None = None
    """Players of one group are taken for seeds of one recipe in a `tournament`."""


AnyPlayer = Player | Evaluate | Place


def as_player(player: AnyPlayer) -> Player:
    return player if isinstance(player, Player) else Player(player)


def name_of(player: Player) -> str:
    own = os.fspath(player.net) if isinstance(player.net, str | os.PathLike) else None
    return player.name or own or str(getattr(player.net, "__name__", type(player.net).__name__))


def entrant(player: Player, visits: int, planes: str | None, dtype: str) -> Entrant:
    """The player in Rust. The other arguments stand in for the settings that it leaves out."""
    net, visits = player.net, visits if player.visits is None else player.visits
    visits = _arguments.within("visits", visits, 1, _arguments.MOST_VISITS)
    if isinstance(net, str | os.PathLike):
        return Entrant.named(_arguments.place(net), visits)
    if not callable(net):
        raise TypeError(f"a player is a function, a model or a Player, not {type(net).__name__}")

    takes_terms = False
    # Some compiled functions have no signature.
    with contextlib.suppress(ValueError):
        takes_terms = "terms" in inspect.signature(net).parameters

    def evaluate(observation: NDArray[Any], legal: NDArray[np.bool_], terms: object) -> Answers:
        more = {"terms": terms} if takes_terms else {}
        return answers(net(observation, legal, **more), observation.shape)

    is_float = _arguments.is_float(player.dtype or dtype)
    return Entrant.of_function(evaluate, visits, player.planes or planes or "none", is_float)


def answers(given: Sequence[Any], shape: tuple[int, ...]) -> Answers:
    """A net's outputs for planes of this shape, as four float arrays. Two may be None."""
    rows, _, height, width = shape
    shapes = {
        "logits": (rows, height * width + 1),
        "value": (rows,),
        "lead": (rows,),
        "ownership": (rows, height, width),
    }
    is_tuple = isinstance(given, tuple | list) and 2 <= len(given) <= len(shapes)  # noqa: PLR2004
    if not is_tuple or given[0] is None or given[1] is None:
        raise TypeError("a net must return (logits, value), and may add the lead and the ownership")
    arrays = [None if it is None else np.asarray(it, np.float32, order="C") for it in given]
    for array, (name, wanted) in zip(arrays, shapes.items(), strict=False):
        if array is not None and (array.shape[:1], array.size) != ((rows,), math.prod(wanted)):
            order = ", ".join(shapes)
            raise ValueError(
                f"{name} has the shape {array.shape}, not {wanted}; the order is {order}"
            )
    return (*arrays, None, None)[: len(shapes)]
