from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "DESCRIPTORS", "RULE_SETS", "Batch", "Count", "Entrant", "Game", "Replay", "SelfPlay",
    "Snapshot", "__version__", "encode_model", "gtp", "play_match", "read_model", "report",
    "search", "standings", "symmetries", "terms_of",
]  # fmt: skip

_Settings: TypeAlias = Mapping[str, object]
_Arrays: TypeAlias = tuple[NDArray[Any] | None, ...]
_Size: TypeAlias = int | tuple[int, int] | str
_Move: TypeAlias = SupportsIndex | str
_Color: TypeAlias = Literal["black", "white"]

DESCRIPTORS: bytes
RULE_SETS: tuple[str, ...]
__version__: str

def symmetries(size: _Size) -> list[list[int]]: ...
def search(
    env: Batch, games: Sequence[int], entrant: Entrant, settings: _Settings
) -> list[NDArray[Any]]: ...
def terms_of(
    entrants: Sequence[Entrant], given: tuple[_Size | None, str | None, float | None]
) -> tuple[str, str, float]: ...
def play_match(first: Entrant, second: Entrant, settings: _Settings) -> tuple[str, list[Game]]: ...
def standings(
    players: Sequence[tuple[str, str | None, str | None]],
    pairings: Sequence[tuple[Sequence[int], Sequence[int]]],
    anchor: int | None,
) -> tuple[str, str]: ...
def gtp(entrant: Entrant, settings: _Settings) -> None: ...
def read_model(model: str) -> tuple[dict[str, str], dict[str, NDArray[np.float32]]]: ...
def encode_model(metadata: dict[str, str], tensors: dict[str, NDArray[np.float32]]) -> bytes: ...
def report(runs: Sequence[str]) -> str: ...

@final
class Game:
    """One game. A move is an action's number, or text such as `"D4"` or `"pass"`.

    It starts from an empty board. `size` is a side or `(width, height)`, and `rules` is one of
    `RULE_SETS`, which gives the default komi. Free handicap stones are Black's first moves. Two
    games are equal if their terms, their start and their moves are.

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
        index: int | None = None,
    ) -> Game:
        """The main line, or its first `moves`. Pass a file's bytes, and its encoding is found.
        A collection needs the `index` of one of its games, from 0."""
    @staticmethod
    def all_from_sgf(sgf: str | bytes) -> list[Game]:
        """Every game of a collection. One that is broken or has an illegal move is named in a
        warning, and left out."""
    @property
    def result(self) -> str | None:
        """The result that its file states, as in SGF. It is None once its moves have changed."""
    @property
    def players(self) -> tuple[str, str]:
        """Black's name and White's. Each is empty unless its file gives it."""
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
        self, planes: Literal["alphago-zero", "tactical", "trainer"] = "alphago-zero"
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
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]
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
    def seed(self, seed: int, sampled: int) -> None: ...
    def sampling(self) -> tuple[int, int]: ...
    def starts(self) -> list[Game]: ...
    def komi(self) -> list[float]: ...
    def restart(self, entries: Sequence[tuple[int, Game | None, Any]]) -> None: ...
    def observe(self, arrays: _Arrays) -> None: ...
    def step(
        self, actions: NDArray[np.int64], games: Sequence[int] | None, arrays: _Arrays
    ) -> None: ...
    def sample_actions(self) -> NDArray[np.int64]: ...
    def game(self, game: int) -> Game: ...
    def save(self, games: Sequence[int]) -> list[Snapshot]: ...
    def restore(self, entries: Sequence[tuple[int, Snapshot]]) -> None: ...
    def copy(self, pairs: Sequence[tuple[int, int]]) -> None: ...

@final
class Entrant:
    @staticmethod
    def named(name: str, visits: int) -> Entrant: ...
    @staticmethod
    def of_function(
        function: Callable[..., _Arrays], visits: int, planes: str, is_float: bool
    ) -> Entrant: ...
    @property
    def recipe(self) -> str | None: ...
    @property
    def visits(self) -> int | None: ...
    @property
    def is_model(self) -> bool: ...

@final
class SelfPlay:
    def __new__(cls, settings: _Settings) -> Self: ...
    @property
    def terms(self) -> tuple[str, str, float]: ...
    def arrays(self) -> list[NDArray[Any]]: ...
    def leaves(self) -> int: ...
    def answer(self, answers: _Arrays) -> None: ...
    def finished(self) -> list[bytes]: ...
    def steps(self) -> int: ...
    def log(self, steps: int, figures: Sequence[tuple[str, float]]) -> None: ...
    def note_rating(self, wins: int, losses: int, draws: int) -> None: ...
    def publish(self, model: str) -> None: ...
    def close(self) -> None: ...

@final
class Replay:
    def __new__(cls, settings: _Settings) -> Self: ...
    def refresh(self) -> None: ...
    def add(self, game: bytes) -> None: ...
    def counts(self) -> tuple[int, int]: ...
    def sample(self, count: int) -> dict[str, NDArray[Any]]: ...
