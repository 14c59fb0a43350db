"""A player behind the Go Text Protocol."""

import contextlib
import signal
import sys
import threading
from typing import Any

from tianyuan import _arguments, _core
from tianyuan._arguments import Dtype, Planes, Size
from tianyuan._player import AnyPlayer, as_player, entrant


def gtp(  # noqa: PLR0913
    player: AnyPlayer,
    *,
    size: Size | None = None,
    rules: str | None = None,
    komi: float | None = None,
    visits: int | None = None,
    planes: Planes = "alphago-zero",
    dtype: Dtype = "uint8",
    batch: int = 1,
    resign: bool = True,
    **constants: Any,
) -> None:
    """Answers GTP on standard input and output until `quit`, as `tianyuan-selfplay gtp` does.

    Meanwhile `print` writes to standard error, and Ctrl-C ends the process.

    Args:
        player: A function, a model, or a `Player`, whose `name` the engine takes.
        size: The only board that it accepts. By default it starts on 9×9, and accepts any.
        rules: The default is those that the controller names, or else `chinese`.
        komi: That of its first game.
        visits: For each move. The default is 400, or with a clock as many as that allows.
        planes: Those that a function is shown.
        dtype: Their format.
        batch: The rows that a function is given at once. More make each visit worth a little less.
        resign: Whether it gives up a hopeless game, which needs a net that gives the lead.
        constants: Those of the search, such as `c_puct=1.5`.
    """
    player = as_player(player)
    # Only a player with no visits of its own comes back with the limit.
    seated = entrant(player, _arguments.MOST_VISITS if visits is None else visits, planes, dtype)
    has_visits = visits is not None or seated.visits != _arguments.MOST_VISITS
    settings = {
        "terms": (size, rules, komi),
        "visits": seated.visits if has_visits else None,
        "batch": _arguments.within("batch", batch, 1, 512),
        "resign": resign,
        "name": " ".join((player.name or "Tianyuan").split()),
        "constants": _arguments.as_json(constants),
    }
    with contextlib.ExitStack() as restored:
        restored.enter_context(contextlib.redirect_stdout(sys.stderr))
        if threading.current_thread() is threading.main_thread():
            # Python would not hear of the signal while the engine waits for a line.
            restored.callback(
                signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL)
            )
        _core.gtp(seated, settings)
