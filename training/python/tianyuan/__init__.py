"""An exact and fast Go (weiqi) environment.

`BatchEnv` steps thousands of games in one call, and `Game` is a single one. The modules
`gymnasium`, `pettingzoo`, `net` (PyTorch), `runs` and `client` are imported by name.
"""

import pkgutil

from tianyuan._core import RULE_SETS, VERSION, Count, Game, Snapshot
from tianyuan.env import BatchEnv
from tianyuan.errors import IllegalMoveError
from tianyuan.step import Step, unpack_bits
from tianyuan.symmetry import Symmetry, symmetries

__all__ = [
    "RULE_SETS",
    "BatchEnv",
    "Count",
    "Game",
    "IllegalMoveError",
    "Snapshot",
    "Step",
    "Symmetry",
    "symmetries",
    "unpack_bits",
]
__version__ = VERSION

# Stubs that protoc makes from our protos are named `tianyuan.v1`, which this package would hide.
__path__ = pkgutil.extend_path(__path__, __name__)
