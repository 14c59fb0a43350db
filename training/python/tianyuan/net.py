"""Our trainer's net in PyTorch. It needs the extra `torch`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tianyuan import Game, Player, _arguments, _core
from tianyuan.runs import Run

__all__ = ["Net", "Outputs", "load", "save"]

_DESIGNS = {"residual-1": False, "residual-2": True}  # Whether each is told the terms.
_TERMS, _CAN_DRAW, _BOARD = 10, 6, 9
_PLANES, _FEATURES, _HIDDEN, _CHAIN_CHANNELS = 24, 32, 64, 6
_KOMI_GOT, _KOMI_GIVEN = 13, 14
_KOMI_UNIT, _MOST_KOMI = 8, 63.5
_TRAINERS_ONE = 16
_MOST_POINTS = 25 * 25
_is_tracing = torch.jit.is_tracing  # type: ignore[attr-defined]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Outputs:
    """All from the view of the side to move. A release may add some, so they are read by name."""

    policy: Tensor
    """`[batch, action]` logits, those of illegal moves included."""
    win: Tensor
    """`[batch]` logits of winning."""
    lead: Tensor
    """`[batch]` final leads, in points."""
    ownership: Tensor
    """`[batch, row, column]` logits of owning each point at the end."""


torch.export.register_dataclass(Outputs, serialized_type_name="tianyuan.net.Outputs")


class _TracedOutputs(NamedTuple):
    """`torch.jit.trace` takes no other class."""

    policy: Tensor
    win: Tensor
    lead: Tensor
    ownership: Tensor


class Net(nn.Module):
    """A residual net that runs on any board. Its parameters are named as in a model file.

    A new one has random weights, and `load` gives a trained one:

        >>> from tianyuan import BatchEnv
        >>> step = BatchEnv(2, size=9, planes="tactical").reset()
        >>> outputs = Net(blocks=2, channels=16)(torch.from_numpy(step.observation), komi=7.5)
        >>> outputs.policy.shape, outputs.ownership.shape
        (torch.Size([2, 82]), torch.Size([2, 9, 9]))
    """

    def __init__(self, *, blocks: int, channels: int, reads_terms: bool = False) -> None:
        """`reads_terms` makes it a `residual-2`, which is told the rules and the board."""
        super().__init__()
        self.stem = nn.Conv2d(_PLANES, channels, 3, padding=1)
        self.terms = nn.Linear(_TERMS, channels) if reads_terms else None
        self.blocks = nn.ModuleList(_Block(channels, block % 2 == 1) for block in range(blocks))
        self.points = nn.Linear(channels, 3)
        self.features = nn.Linear(channels, _FEATURES)
        self.hidden = nn.Linear(_FEATURES + 1, _HIDDEN)
        self.scalars = nn.Linear(_HIDDEN, 3)
        self._label = {"board": "9", "rules": "chinese", "komi": "7.5", "steps": "0"}

    def forward(
        self,
        planes: Tensor,
        komi: Tensor | float | None = None,
        *,
        terms: Tensor | None = None,
        received: Tensor | None = None,
    ) -> Outputs:
        """`planes` are a `BatchEnv`'s with `planes="tactical"`, and `komi` is what White gets.

        Those of `planes="trainer"` or of `tianyuan-selfplay export` hold their komi: give them as
        they are, with `komi=None`. `terms` are as those give them too, and without them the rules
        are Chinese. `received` is their `komi`, which matters where that is past the planes' 63.5.
        """
        planes, shown = _input(planes, komi, self.stem.weight.dtype)
        received = shown if received is None else received.to(planes.dtype)
        points = torch.ones_like(planes[:, 0], dtype=torch.float32).sum((1, 2)).to(planes.dtype)

        trunk, chains = self.stem(planes), _chains(planes[:, 1] - planes[:, 2])
        if self.terms is not None:
            if terms is None:
                given = {
                    _CAN_DRAW: (received == received.round()).to(planes.dtype),
                    _BOARD: (points.sqrt() - 9) / 10,
                }
                terms = torch.stack([given.get(term, 0 * points) for term in range(_TERMS)], 1)
            trunk = trunk + self.terms(terms.to(planes.dtype))[:, :, None, None]
        for block in self.blocks:
            trunk = block(trunk, chains)
        trunk = trunk.relu().flatten(2).transpose(1, 2)
        trunk = 2 * trunk * (trunk.square().mean((1, 2), keepdim=True) + 1e-4).rsqrt()
        policy, ownership, _reply = self.points(trunk).unbind(2)

        # Ownership gives the lead and how far it may still move; the value head corrects those.
        unit, shares = 20 * (points / 81).sqrt(), (ownership.detach() / 2).tanh()
        counted = (shares.sum(1) + received) / unit
        summary = torch.cat([self.features(trunk).relu().mean(1), counted[:, None]], 1)
        passing, win, correction = self.scalars(self.hidden(summary).relu()).unbind(1)
        lead = (counted + 0.3 * correction) * unit
        return (cast("type[Outputs]", _TracedOutputs) if _is_tracing() else Outputs)(
            policy=torch.cat([policy, passing[:, None]], 1),
            win=win + lead * ((1 - shares.square()).sum(1) + 2).rsqrt(),
            lead=lead,
            ownership=ownership.reshape_as(planes[:, 0]),
        )

    def evaluate(
        self,
        observation: NDArray[Any],
        legal: NDArray[np.bool_],  # noqa: ARG002
        terms: NDArray[np.float32] | None = None,
    ) -> tuple[NDArray[np.float32], ...]:
        """The logits, value, lead and ownership, for a search with `planes="trainer"`."""
        device = self.stem.weight.device
        with torch.no_grad():
            told = None if terms is None else torch.from_numpy(terms).to(device)
            outputs = self(torch.from_numpy(observation).to(device), terms=told)
        signed = (
            outputs.policy,
            (outputs.win / 2).tanh(),
            outputs.lead,
            (outputs.ownership / 2).tanh(),
        )
        return tuple(output.float().cpu().numpy() for output in signed)

    def player(self, **settings: Any) -> Player:
        """Itself as a `Player`, with any of that one's settings."""
        return Player(self.evaluate, planes="trainer", **settings)


class _Block(nn.Module):
    def __init__(self, channels: int, is_pooled: bool) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.pool = nn.Linear(channels, channels) if is_pooled else None
        self.second = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, trunk: Tensor, chains: Tensor) -> Tensor:
        inner = self.first(trunk.relu())
        if self.pool is not None:
            inner = inner + self.pool(inner.relu().mean((2, 3)))[:, :, None, None]
        active = inner.relu().flatten(2)
        shared, index = active[:, :_CHAIN_CHANNELS], chains.expand(-1, _CHAIN_CHANNELS, -1)

        def over_chains(values: Tensor) -> Tensor:
            return torch.zeros_like(values).scatter_add(2, index, values).gather(2, index)

        summed = over_chains(shared) * over_chains(torch.ones_like(shared)).rsqrt()
        joined = torch.cat([summed, active[:, _CHAIN_CHANNELS:]], 1).view_as(inner)
        output: Tensor = trunk + self.second(joined)
        return output


def _input(
    planes: Tensor, komi: Tensor | float | None, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """The planes with the komi in place of the side to move, and the komi that the mover gets."""
    if not isinstance(planes, Tensor):
        raise TypeError(f"planes is a {type(planes).__name__}, not a tensor: use torch.from_numpy")
    # A recording would keep only the branch that its own example took.
    is_recorded = _is_tracing() or torch.compiler.is_compiling()
    if not is_recorded and not (planes.is_cuda and torch.cuda.is_current_stream_capturing()):
        _check(planes, komi)
    planes = planes.to(dtype)
    got, given = planes[:, _KOMI_GOT, 0, 0], planes[:, _KOMI_GIVEN, 0, 0]
    if komi is None:
        return planes / _TRAINERS_ONE, (got - given) / 2
    # These planes say in the same two places whether Black or White is to move.
    received = (given - got) * (
        komi.to(planes) if isinstance(komi, Tensor) else torch.tensor(komi).to(planes)
    )
    shown = (
        planes[:, :1] * received.clamp(-_MOST_KOMI, _MOST_KOMI)[:, None, None, None] / _KOMI_UNIT
    )
    parts = planes[:, :_KOMI_GOT], shown.relu(), (-shown).relu(), planes[:, _KOMI_GIVEN + 1 :]
    return torch.cat(parts, 1), received


def _check(planes: Tensor, komi: Tensor | float | None) -> None:
    if planes.shape[1:-2] != (_PLANES,):
        raise ValueError(
            f"planes has the shape {list(planes.shape)}, not [batch, {_PLANES}, row, column]"
            ' as with planes="tactical" or "trainer"'
        )
    # The rows of a batch that no leaf has filled are all zero.
    ones = planes[:, 0, 0, 0]
    if komi is None and ((ones != 0) & (ones != _TRAINERS_ONE)).any():
        raise ValueError("komi=None is only for the trainer's planes: give the komi")
    if komi is not None and (ones == _TRAINERS_ONE).any():
        raise ValueError("these are the trainer's planes, and hold their komi: give komi=None")
    if komi is not None and (shape := torch.as_tensor(komi).shape) not in [(), (1,), ones.shape]:
        raise ValueError(f"komi has the shape {list(shape)}, not [] or [{len(planes)}]")


def _chains(stones: Tensor) -> Tensor:
    """`[batch, 1, point]`: the first point of each stone's chain. An empty point is alone.

    It takes the same steps for every position, so that it can be traced. In each round, every part
    of a chain joins its lowest neighbour. A part that neither joins nor is joined does so in the
    next round, so the most parts that a chain can have falls as the Fibonacci numbers rise.
    """

    def neighbours(values: Tensor) -> Tensor:
        wide = functional.pad(values, (1, 1, 1, 1))
        sides = [wide[:, :-2, 1:-1], wide[:, 2:, 1:-1], wide[:, 1:-1, :-2], wide[:, 1:-1, 2:]]
        return torch.stack(sides).flatten(2)

    joined = neighbours(stones) * stones.flatten(1) > 0
    first = torch.ones_like(stones.flatten(1), dtype=torch.int64).cumsum(1) - 1
    fibonacci = 1, 1
    while (parts := _MOST_POINTS // fibonacci[0]) > 1:
        lowest = neighbours(first.view_as(stones)).where(joined, first).amin(0)
        first = first.scatter_reduce(1, first, lowest, "amin")
        for _ in range((parts - 1).bit_length()):
            first = first.gather(1, first)
        fibonacci = fibonacci[1], sum(fibonacci)
    return first[:, None]


def load(model: str | os.PathLike[str] = "built-in") -> Net:
    """The net in a model file, the newest of a run, or `built-in`."""
    place = _arguments.place(model)
    if place != "built-in" and Path(place).is_dir() and not Run(place).models():
        raise FileNotFoundError(f"the run in {place} has no model yet")
    facts, arrays = _core.read_model(place)
    if (design := facts["architecture"]) not in _DESIGNS:
        raise ValueError(
            f"{place}: its architecture is {design}, and this runs only {' and '.join(_DESIGNS)}"
        )
    with torch.device("meta"):
        net = Net(
            blocks=int(facts["blocks"]),
            channels=int(facts["channels"]),
            reads_terms=_DESIGNS[design],
        )
    net.load_state_dict({name: torch.from_numpy(it) for name, it in arrays.items()}, assign=True)
    net._label = {key: facts[key] for key in (*net._label, "trained_on") if key in facts}
    return net.eval()


def save(  # noqa: PLR0913
    net: Net,
    file: str | os.PathLike[str],
    *,
    size: int | tuple[int, int] | str | None = None,
    rules: str | None = None,
    komi: float | None = None,
    steps: int | None = None,
) -> None:
    """Writes a model that `--init`, `gtp`, `serve` and `match` load.

    The other arguments say what it was trained under. Their defaults are those of the model that it
    was loaded from, or else 9×9, Chinese rules, komi 7.5 and step 0.
    """
    if not isinstance(net, Net):
        raise TypeError(
            f"Rust can run only a tianyuan.net.Net, and not a {type(net).__name__}: "
            "play any other through tianyuan.match or tianyuan.gtp"
        )
    board = None if size is None else "{}x{}".format(*Game(size).size)
    given = {"board": board, "rules": rules, "komi": komi, "steps": steps}
    facts = net._label | {key: str(value) for key, value in given.items() if value is not None}
    if size is not None or rules is not None:
        facts.pop("trained_on", None)
    facts |= {"blocks": str(len(net.blocks)), "channels": str(net.stem.out_channels)}
    facts |= {
        "architecture": "residual-1" if net.terms is None else "residual-2",
        "features": "tactical-24",
    }
    arrays = {name: it.float().cpu().numpy() for name, it in net.state_dict().items()}
    # A reader must never find half a file.
    path = Path(file).expanduser()
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.write_bytes(_core.encode_model(facts, arrays))
    unfinished.replace(path)
