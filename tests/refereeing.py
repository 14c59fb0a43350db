"""Plays refereed games through grpcio."""

import contextlib

import grpc
import pytest

from programs import PATIENCE

# On 5×5, Black walls off the left three columns and White has a dead stone among them.
FINISHED = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 B3 A1 B2 pass pass"


def call(server, method, **fields):
    request = getattr(server.protos, f"{method}Request")(**fields)
    return getattr(server.games, method)(request, timeout=PATIENCE)


@contextlib.contextmanager
def fails(code, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert (caught.value.code().name, words in caught.value.details()) == (code, True), (
        caught.value.details()
    )


class Table:
    """A new game, in which the first seat has Black unless the settings say otherwise."""

    def __init__(self, server, names=("Ann", "Bo"), details=None, **settings):
        seated = dict(zip(("first_name", "second_name"), names, strict=False))
        settings = {"size": 5} | settings
        self._take(server, call(server, "CreateGame", settings=settings, details=details, **seated))

    @classmethod
    def started(cls, server, start, **fields):
        """One that does not begin at the beginning."""
        table, names = cls.__new__(cls), {"first_name": "Ann", "second_name": "Bo"}
        table._take(server, call(server, "CreateGame", start=start, **names, **fields))
        return table

    def _take(self, server, created):
        self.server, self.id = server, created.game.game_id
        first, second = created.first_token, created.second_token
        self.tokens = {"first": first, "second": second, "referee": created.referee_token}
        self.tokens |= {"black": first, "white": second}

    @classmethod
    def of(cls, server, game_id, tokens):
        """A game that was created earlier."""
        table = cls.__new__(cls)
        table.server, table.id, table.tokens = server, game_id, tokens
        return table

    def act(self, who, method, **fields):
        claim = {"game_id": self.id, "role": f"ROLE_{who.upper()}", "token": self.tokens[who]}
        return call(self.server, method, **(claim | fields))

    def play(self, moves):
        """Plays them in turn, and returns the state."""
        state = self.state()
        for move in moves.split():
            who = "black" if state.position.to_move == self.server.protos.COLOR_BLACK else "white"
            answer = self.act(who, "Play", move_number=state.move_count + 1, move=move)
            assert not answer.HasField("illegal"), answer.illegal.message
            state = answer.game
        return state

    def get(self):
        return call(self.server, "GetGame", game_id=self.id)

    def state(self):
        return self.get().game

    def sgf(self):
        return call(self.server, "ExportSgf", game_id=self.id).sgf

    def watch(self, **fields):
        return call(self.server, "WatchGame", game_id=self.id, **fields)

    def events(self):
        """All so far."""
        events, stream = [], self.watch(after_event=0)
        for response in stream:
            events += response.events
            if response.HasField("game"):
                break
        stream.cancel()
        return events
