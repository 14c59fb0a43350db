"""What the rules refuse."""


class IllegalMoveError(ValueError):
    """A move against the rules. Nothing has changed."""

    reason: str
    """`occupied`, `suicide`, `ko`, `superko`, `off-board`, `game-over` or `move-limit`. A release
    that adds a rule may add to these."""
    game: int | None
    """The game's place in its batch, if it has one."""

    def __init__(self, message: str, reason: str, game: int | None = None) -> None:
        super().__init__(message, reason, game)
        self.reason = reason
        self.game = game

    def __str__(self) -> str:
        return str(self.args[0])
