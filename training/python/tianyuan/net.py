"""Our trainer's net in PyTorch. It needs the extra `torch`."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from tianyuan.runs import Run

__all__ = ["Net", "Outputs", "load"]

_KNOWN = {
    "format_version": ["1"],
    "architecture": ["residual-1", "residual-2"],
    "features": ["tactical-24"],
}
_TERMS, _CAN_DRAW, _BOARD = 10, 6, 9
_PLANES, _FEATURES, _HIDDEN, _CHAIN_CHANNELS = 24, 32, 64, 6
_BLACK_TO_MOVE, _WHITE_TO_MOVE = _KOMI_GOT, _KOMI_GIVEN = 13, 14
_KOMI_UNIT, _MOST_KOMI = 8, 63.5
_EXPORTED_ONE = 16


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

    def forward(
        self,
        planes: Tensor,
        komi: Tensor | float | None,
        *,
        terms: Tensor | None = None,
        received: Tensor | None = None,
    ) -> Outputs:
        """`planes` are a `BatchEnv`'s with `planes="tactical"`, and `komi` is what White gets.

        The planes that `tianyuan-selfplay export` writes hold their komi: give them as they are,
        with `komi=None`. `terms` are as it writes them too, and without them the rules are Chinese.
        `received` is its array `komi`, which matters where that is past the planes' 63.5.
        """
        planes, shown = _input(planes, komi, self.stem.weight.dtype)
        received = shown if received is None else received.to(planes.dtype)
        batch, _, height, width = planes.shape

        trunk, chains = self.stem(planes), _chains(planes[:, 1] - planes[:, 2])
        if self.terms is not None:
            if terms is None:
                terms = planes.new_zeros(batch, _TERMS)
                terms[:, _CAN_DRAW] = received % 1 == 0
                terms[:, _BOARD] = ((height * width) ** 0.5 - 9) / 10
            trunk = trunk + self.terms(terms.to(planes.dtype))[:, :, None, None]
        for block in self.blocks:
            trunk = block(trunk, chains)
        trunk = trunk.relu().flatten(2).transpose(1, 2)
        trunk = 2 * trunk * (trunk.square().mean((1, 2), keepdim=True) + 1e-4).rsqrt()
        policy, ownership, _reply = self.points(trunk).unbind(2)

        # Ownership gives the lead and how far it may still move; the value head corrects those.
        unit, shares = 20 * (height * width / 81) ** 0.5, (ownership.detach() / 2).tanh()
        counted = (shares.sum(1) + received) / unit
        summary = torch.cat([self.features(trunk).relu().mean(1), counted[:, None]], 1)
        passing, win, correction = self.scalars(self.hidden(summary).relu()).unbind(1)
        lead = (counted + 0.3 * correction) * unit
        return Outputs(
            policy=torch.cat([policy, passing[:, None]], 1),
            win=win + lead * ((1 - shares.square()).sum(1) + 2).rsqrt(),
            lead=lead,
            ownership=ownership.reshape(batch, height, width),
        )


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
    if planes.shape[1:-2] != (_PLANES,):
        raise ValueError(
            f"planes has the shape {list(planes.shape)}, not [batch, {_PLANES}, row, column]"
            ' as with planes="tactical"'
        )
    planes = planes.to(dtype, copy=True)
    is_exported = planes[:, 0, 0, 0] == _EXPORTED_ONE
    if komi is None:
        if not is_exported.all():
            raise ValueError("komi=None is only for planes as `export` wrote them: give the komi")
        received = (planes[:, _KOMI_GOT, 0, 0] - planes[:, _KOMI_GIVEN, 0, 0]) / 2
        return planes / _EXPORTED_ONE, received
    if is_exported.any():
        raise ValueError("these planes are from `export`, and hold their komi: give komi=None")
    komi = torch.as_tensor(komi, dtype=dtype, device=planes.device)
    if komi.shape not in [(), (1,), planes.shape[:1]]:
        raise ValueError(f"komi has the shape {list(komi.shape)}, not [] or [{len(planes)}]")
    sign = planes[:, _WHITE_TO_MOVE, 0, 0] - planes[:, _BLACK_TO_MOVE, 0, 0]
    shown = (sign * komi).clamp(-_MOST_KOMI, _MOST_KOMI)[:, None, None] / _KOMI_UNIT
    planes[:, _KOMI_GOT], planes[:, _KOMI_GIVEN] = shown.relu(), (-shown).relu()
    return planes, sign * komi


def _chains(stones: Tensor) -> Tensor:
    """`[batch, 1, point]`: the first point of each stone's chain. An empty point is alone."""
    batch, height, width = stones.shape
    first = torch.arange(height * width, device=stones.device).view(height, width)
    first = first.expand(batch, -1, -1)

    def neighbours(values: Tensor) -> Tensor:
        wide = functional.pad(values, (1, 1, 1, 1))
        sides = [wide[:, :-2, 1:-1], wide[:, 2:, 1:-1], wide[:, 1:-1, :-2], wide[:, 1:-1, 2:]]
        return torch.stack(sides)

    joined = neighbours(stones) * stones > 0
    while not torch.equal(
        first, spread := neighbours(first).where(joined, first).amin(0).minimum(first)
    ):
        first = spread
    return first.reshape(batch, 1, -1)


def load(model: str | os.PathLike[str]) -> Net:
    """The net in a model file, or the newest of a run's folder."""
    if "://" in os.fspath(model):
        raise ValueError(f"{model} is not a file or a folder: copy the model here first")
    path = Path(model).expanduser()
    if path.is_dir():
        if not (models := Run(path).models()):
            raise FileNotFoundError(f"the run in {path} has no model yet")
        path = models[-1]
    try:
        with safe_open(path, "pt") as file:
            facts = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in sorted(file.keys())}
    except SafetensorError as error:
        raise ValueError(f"{path} is not a whole safetensors file: {error}") from error
    if facts.get("format") != "tianyuan-model":
        raise ValueError(f"{path} is not a tianyuan-model file")
    for key, known in _KNOWN.items():
        if facts.get(key) not in known:
            only = " and ".join(known)
            raise ValueError(f"{path}: its {key} is {facts.get(key)}, and this runs only {only}")
    checksum = f"{zlib.crc32(b''.join(it.numpy().tobytes() for it in tensors.values())):08x}"
    if facts.get("crc32", checksum) != checksum:
        raise ValueError(f"{path} is damaged: its checksum does not match")
    try:
        with torch.device("meta"):
            blocks = min(int(facts["blocks"]), len(tensors))
            reads_terms = facts["architecture"] == "residual-2"
            net = Net(blocks=blocks, channels=int(facts["channels"]), reads_terms=reads_terms)
        net.load_state_dict(tensors, assign=True)
    except (KeyError, RuntimeError, ValueError) as error:
        raise ValueError(f"{path}: its tensors do not fit its metadata: {error}") from error
    return net.eval()
