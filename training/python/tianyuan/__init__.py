"""An exact and fast Go (weiqi) environment.

`BatchEnv` steps thousands of games in one call, and `Game` is a single one. `RULE_SETS` has the
names that their `rules` may be. The modules `gymnasium`, `pettingzoo`, `net` (PyTorch), `runs`,
`client` and `proto` are imported by name.

What a module lists in `__all__` is public, and keeps working in later releases.
"""

from pkgutil import extend_path as _extend_path

from tianyuan._core import RULE_SETS, Count, Game, Snapshot, __version__
from tianyuan._env import BatchEnv
from tianyuan._errors import IllegalMoveError
from tianyuan._step import Step, unpack_bits
from tianyuan._symmetry import Symmetry, symmetries

__all__ = [
    "RULE_SETS",
    "BatchEnv",
    "Count",
    "Game",
    "IllegalMoveError",
    "Snapshot",
    "Step",
    "Symmetry",
    "__version__",
    "symmetries",
    "unpack_bits",
]

# A pickle names its class's module, and must still load once a private one has moved.
IllegalMoveError.__module__ = Step.__module__ = Symmetry.__module__ = __name__

# Stubs that protoc makes from our protos are named `tianyuan.v1`, which this package would hide.
__path__ = _extend_path(__path__, __name__)
