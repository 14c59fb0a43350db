"""Reads what `tianyuan-selfplay train` or `SelfPlay` writes. A run may be read while it trains."""

import os
import tomllib
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from tianyuan import Game, proto

__all__ = ["Run", "SelfPlayGame"]

_CHUNK_VERSIONS, _HISTORY_VERSIONS = (1, 2), (1,)
_CHECKSUM_BYTES = 5  # The field's tag and its value.
_OWNERS = np.array([0, 1, -1], np.int8)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SelfPlayGame:
    """A game of self-play with what the search made of it, or an imported record."""

    size: tuple[int, int]
    """The width and the height."""
    rules: str
    """The rule set's name."""
    komi: float
    """What White got in this game."""
    actions: NDArray[np.int64]
    """Every move. Black's is first, unless there are handicap stones."""
    handicap_stones: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Their points, as actions."""
    is_record: bool = False
    """Whether it was imported. Its policies are then its moves, and its values and leads are 0."""
    result: str | None = None
    """As in SGF, for a record that states one and for a game that a long cycle ended."""
    black_lead: float
    """Black's lead at the end. It is NaN for a record that was not played to its end."""
    ownership: NDArray[np.int8]
    """`[row, column]` at the end: 1 for Black and −1 for White. It is 0 where the lead is NaN."""
    values: NDArray[np.float32]
    """At each move, the result that the search expected for the mover, from −1 to 1."""
    leads: NDArray[np.float32]
    """The same for the lead in points."""
    searched: NDArray[np.int64]
    """The moves that have a policy to learn from, counted from 0."""
    policies: NDArray[np.float32]
    """`[searched move, action]`."""
    model_steps: int
    """The training steps behind the model that played the last move."""
    _encoded: bytes = field(default=b"", init=False, repr=False)

    def game(self, *, moves: int | None = None) -> Game:
        """The game after so many moves, or all."""
        (width, height), stones = self.size, self.handicap_stones

        def point(action: int) -> str:
            row, column = divmod(action, width)
            return "[]" if row == height else f"[{chr(97 + column)}{chr(97 + row)}]"

        # A record may go on after two passes, which `Game.play` would refuse.
        start = f"HA[{len(stones)}]AB{''.join(map(point, stones))}PL[W]" if len(stones) else ""
        turns = enumerate(self.actions[:moves], bool(start))
        nodes = "".join(f";{'BW'[turn % 2]}{point(action)}" for turn, action in turns)
        return Game.from_sgf(
            f"(;SZ[{width}:{height}]{start}{nodes})", rules=self.rules, komi=self.komi
        )

    def _repr_svg_(self) -> str:
        return self.game()._repr_svg_()


class Run:
    """A run's folder.

    Its games come with the search's policies, to learn from:

        >>> played = next(Run("runs/9x9").games())
        >>> position = played.game(moves=played.searched[0])
        >>> played.policies[0].shape == position.legal_mask().shape
        True
    """

    folder: Path
    """Where it is."""
    config: dict[str, Any]
    """Its `config.toml`, as it was when this was made."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if "://" in os.fspath(folder):
            raise ValueError(f"{folder} is not a folder: copy the run here first")
        self.folder = Path(folder).expanduser()
        file = self.folder / "config.toml"
        if not file.is_file():
            raise FileNotFoundError(f"{self.folder} is not a run: it has no config.toml")
        try:
            self.config = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise ValueError(f"cannot read {file}: {error}") from error

    def models(self) -> list[Path]:
        """Its model files, oldest first."""
        return sorted(self.folder.glob("models/*.safetensors"))

    def games(self) -> Iterator[SelfPlayGame]:
        """Its games, oldest first. A damaged file is named in a warning, and left out."""
        for file in sorted(self.folder.glob("games/[0-9]*.pb")):
            try:
                chunk = _chunk(file.read_bytes())
            except FileNotFoundError:
                continue  # The trainer has pruned it.
            if chunk is None:
                warnings.warn(f"{file} is damaged, and is left out", stacklevel=2)
                continue
            _check_version(file, chunk, _CHUNK_VERSIONS)
            for game in chunk.games:
                if chunk.format_version == 1:
                    game.width, game.height = chunk.terms.width, chunk.terms.height
                    game.rules, game.counted_by_area = chunk.terms.rules.name, True
                yield _game(game)

    def history(self) -> Any:
        """Its curves, ratings and calls, as a `proto.RunHistory`."""
        file = self.folder / "history.pb"
        try:
            history = proto.RunHistory.FromString(file.read_bytes())
        except DecodeError as error:
            raise ValueError(f"{file} is damaged") from error
        _check_version(file, history, _HISTORY_VERSIONS)
        return history


def _game(game: Any) -> SelfPlayGame:
    width, height = game.width, game.height
    actions = np.array(game.packed_moves, np.int64)
    searched = np.array([target.move_index for target in game.targets], np.int64)
    searched = np.arange(len(actions)) if game.is_record else searched
    policies = np.zeros((len(searched), width * height + 1), np.float32)
    if game.is_record:
        policies[searched, actions] = 1
    for policy, target in zip(policies, game.targets, strict=not game.is_record):
        policy[list(target.packed_moves)] = target.probabilities
    owners = np.frombuffer(game.owners or bytes(width * height), np.uint8)
    played = SelfPlayGame(
        size=(width, height),
        rules=game.rules,
        komi=game.komi,
        actions=actions,
        handicap_stones=np.array(game.handicap_stones, np.int64),
        is_record=game.is_record,
        result=game.result or None,
        black_lead=game.black_lead if game.owners else np.nan,
        ownership=_OWNERS[owners].reshape(height, width),
        values=np.array(game.values or np.zeros(len(actions)), np.float32),
        leads=np.array(game.leads or np.zeros(len(actions)), np.float32),
        searched=searched,
        policies=policies,
        model_steps=game.model_steps,
    )
    object.__setattr__(played, "_encoded", game.SerializeToString())
    return played


def _chunk(content: bytes) -> Any:
    """The chunk in a file, or None if it is damaged."""
    try:
        chunk = proto.GameChunk.FromString(content)
    except DecodeError:
        return None
    checksum = zlib.crc32(content[:-_CHECKSUM_BYTES])
    return chunk if chunk.HasField("checksum") and chunk.checksum == checksum else None


def _check_version(file: Path, message: Any, known: tuple[int, ...]) -> None:
    if message.format_version not in known:
        raise ValueError(
            f"{file} has format version {message.format_version}, which needs a newer Tianyuan"
        )
