from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "DESCRIPTORS", "RULE_SETS", "Batch", "Count", "Game", "Snapshot", "__version__", "symmetries",
]  # fmt: skip

_Size: TypeAlias = int | tuple[int, int] | str
_Move: TypeAlias = SupportsIndex | str
_Color: TypeAlias = Literal["black", "white"]

DESCRIPTORS: bytes
RULE_SETS: tuple[str, ...]
__version__: str

def symmetries(size: _Size) -> list[list[int]]: ...

@final
class Game:
    """One game. A move is an action's number, or text such as `"D4"` or `"pass"`.

    It starts from an empty board. `size` is a side or `(width, height)`, and `rules` is one of
    `RULE_SETS`, which gives the default komi. Free handicap stones are Black's first moves.

        >>> game = Game(5, "chinese", komi=0.5)
        >>> game.play("C3")
        []
        >>> game.why_illegal("C3")
        'occupied'
        >>> game.count(dead=[]).result
        'B+24.5'
    """

    def __new__(
        cls,
        size: _Size = 19,
        rules: str = "chinese",
        *,
        komi: float | None = None,
        handicap: int = 0,
    ) -> Self: ...
    @staticmethod
    def from_position(
        rows: str | Sequence[str],
        *,
        to_move: _Color = "black",
        rules: str = "chinese",
        komi: float | None = None,
    ) -> Game:
        """Rows from the top, in which B or X is Black, W or O is White, and . is empty."""
    @staticmethod
    def from_sgf(
        sgf: str | bytes,
        *,
        moves: int | None = None,
        rules: str | None = None,
        komi: float | None = None,
    ) -> Game:
        """The main line, or its first `moves`. Pass a file's bytes, and its encoding is found."""
    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
    @property
    def rules(self) -> str:
        """The rule set's name."""
    @property
    def komi(self) -> float:
        """What White gets, without any compensation for handicap stones."""
    @property
    def to_move(self) -> _Color:
        """`"black"` or `"white"`."""
    @property
    def is_over(self) -> bool:
        """Whether the last two moves were passes."""
    @property
    def moves(self) -> list[tuple[_Color, str]]:
        """Those made so far, such as `("black", "D4")`."""
    @property
    def prisoners(self) -> tuple[int, int]:
        """Those taken by Black, and by White."""
    @property
    def board(self) -> NDArray[np.int8]:
        """`[row, column]`: 1 for Black and −1 for White."""
    @property
    def warnings(self) -> list[str]:
        """What had to be guessed in reading its SGF."""
    def action(self, move: _Move) -> int:
        """A move's number: `row * width + column` from the top left, and then the pass."""
    def point(self, action: _Move) -> str:
        """An action as text, such as `"D4"` or `"pass"`."""
    def why_illegal(self, move: _Move) -> str | None:
        """The `IllegalMoveError.reason` that `play` would give, or None for a legal move."""
    def legal_moves(self) -> list[str]:
        """In the order of their actions. A game that is over has none."""
    def legal_mask(self) -> NDArray[np.bool_]:
        """`[action]`: whether it is legal."""
    def observation(
        self, planes: Literal["alphago-zero", "tactical"] = "alphago-zero"
    ) -> NDArray[np.uint8]:
        """`[plane, row, column]`, as `BatchEnv` gives them."""
    def play(self, move: _Move) -> list[str]:
        """Plays for the side to move, and returns the stones taken off."""
    def undo(self) -> None:
        """Takes back the last move."""
    def count(self, *, dead: Sequence[str] | None = None, finish: str = "auto") -> Count:
        """Counts by the game's rules. `dead` names a stone of each dead chain; without it, they
        are those that the SGF marks, or else those that the engine judges dead.

        `finish` is whether the dame and the protective moves come first: `"always"`, `"never"`,
        or `"auto"`, which does so under territory rules unless the game ends in two passes, or its
        dead stones are marked or given."""
    def to_sgf(self) -> str:
        """The game as SGF, which `from_sgf` reads back. It keeps variations and comments."""
    def copy(self) -> Game:
        """The same game, with its history, to play on apart from this one."""
    def __copy__(self) -> Game: ...
    def __deepcopy__(self, _memo: object) -> Game: ...
    def _repr_svg_(self) -> str: ...

@final
class Count:
    """A counted game. Each pair is Black's value and then White's, and `str` writes out the sum.

    `Game.count` makes one:

        >>> count = Game.from_position([".XO.", ".XO.", ".XO."], komi=0.5).count(dead=[])
        >>> count.area, count.result
        ((6, 6), 'W+0.5')
    """

    @property
    def result(self) -> str:
        """As in SGF, such as `B+3.5`."""
    @property
    def winner(self) -> _Color | None:
        """`"black"` or `"white"`, or None for a draw."""
    @property
    def totals(self) -> tuple[float, float]:
        """The points that decide the result, komi included."""
    @property
    def area(self) -> tuple[int, int]:
        """Living stones and the points that they surround."""
    @property
    def territory(self) -> tuple[int, int]:
        """Surrounded points, those under dead stones included."""
    @property
    def prisoners(self) -> tuple[int, int]:
        """The stones that each side has taken, with dead ones and any pass stones."""
    @property
    def dead(self) -> list[str]:
        """Every stone that was counted as dead."""
    @property
    def unsettled(self) -> list[str]:
        """The points that further play could change. Trust the result only if there are none."""
    @property
    def finishing_moves(self) -> list[str]:
        """The moves that were played before the count, such as `"W F5"`. The sums include them."""
    @property
    def stated_result(self) -> str | None:
        """The result that the game's file states, if any."""
    @property
    def unfinished(self) -> bool:
        """Whether the game is far from its end, so that the result says little."""
    @property
    def warnings(self) -> list[str]:
        """Where the given dead stones go against the rules, or the file states another result."""
    @property
    def ownership(self) -> NDArray[np.int8]:
        """`[row, column]`: 1 for Black's living stones and territory, and −1 for White's."""
    def _repr_svg_(self) -> str: ...

@final
class Snapshot:
    """A game that `BatchEnv.save` has copied out."""

@final
class Batch:
    def __new__(cls, games: int, size: _Size, settings: Mapping[str, object]) -> Self: ...
    @property
    def shape(self) -> tuple[int, int, int]: ...
    def seed(self, seed: int) -> None: ...
    def komi(self) -> list[float]: ...
    def restart(self, entries: Sequence[tuple[int, Game | None, Any]]) -> None: ...
    def observe(self, arrays: tuple[NDArray[Any] | None, ...]) -> None: ...
    def step(self, actions: NDArray[np.int64], arrays: tuple[NDArray[Any] | None, ...]) -> None: ...
    def sample_actions(self) -> NDArray[np.int64]: ...
    def game(self, game: int) -> Game: ...
    def save(self, game: int) -> Snapshot: ...
    def restore(self, game: int, snapshot: Snapshot) -> None: ...
    def copy(self, source: int, target: int) -> None: ...
