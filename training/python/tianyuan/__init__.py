"""An exact and fast Go (weiqi) environment, with search and self-play for a net of your own.

`BatchEnv` steps thousands of games in one call, and `Game` is a single one. `RULE_SETS` has the
names that their `rules` may be. `search`, `SelfPlay` and `Replay` train a net, `match` and
`tournament` rate it, and `gtp` plays it. The modules `gymnasium`, `pettingzoo`, `net` (PyTorch),
`runs`, `client` and `proto` are imported when they are first used.

What a module lists in `__all__` is public, and keeps working in later releases.
"""

from importlib import import_module as _import_module
from pkgutil import extend_path as _extend_path
from types import ModuleType as _ModuleType

from tianyuan._contest import Match, Standing, Standings, match, tournament
from tianyuan._core import RULE_SETS, Count, Game, Snapshot, __version__
from tianyuan._env import BatchEnv
from tianyuan._errors import IllegalMoveError
from tianyuan._gtp import gtp
from tianyuan._player import Player
from tianyuan._replay import Replay, Samples
from tianyuan._report import report
from tianyuan._search import MCTX, Found, search
from tianyuan._selfplay import Leaves, SelfPlay
from tianyuan._step import Step, unpack_bits
from tianyuan._symmetry import Symmetry, symmetries

__all__ = [
    "MCTX",
    "RULE_SETS",
    "BatchEnv",
    "Count",
    "Found",
    "Game",
    "IllegalMoveError",
    "Leaves",
    "Match",
    "Player",
    "Replay",
    "Samples",
    "SelfPlay",
    "Snapshot",
    "Standing",
    "Standings",
    "Step",
    "Symmetry",
    "__version__",
    "gtp",
    "match",
    "report",
    "search",
    "symmetries",
    "tournament",
    "unpack_bits",
]

# A pickle names its class's module, and must still load once a private one has moved.
for _class in (
    BatchEnv,
    Found,
    IllegalMoveError,
    Match,
    Player,
    Samples,
    Standing,
    Standings,
    Step,
    Symmetry,
):
    _class.__module__ = __name__

# Stubs that protoc makes from our protos are named `tianyuan.v1`, which this package would hide.
__path__ = _extend_path(__path__, __name__)


def __getattr__(name: str) -> _ModuleType:
    if name not in {"client", "gymnasium", "net", "pettingzoo", "proto", "runs"}:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _import_module(f"{__name__}.{name}")
