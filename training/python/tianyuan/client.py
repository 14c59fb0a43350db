"""A client for the services of `tianyuan serve` and `tianyuan-selfplay serve`."""

import functools
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import grpc

from tianyuan import Game, proto

__all__ = ["Client"]

_GameLike = Game | str | bytes | Mapping[str, Any]
_UNCERTAIN = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


class Client:
    """A connection to one server.

    A `game` is a `Game`, SGF as text or as a file's bytes, or the fields of a `tianyuan.v1.Game`.
    Answers are the messages of `tianyuan.proto`. An illegal move is an answer; a malformed request
    or a server that is away raises `grpc.RpcError`.

    Args:
        address: The server's host and port.
        timeout: The seconds that a call may take. Streams have no limit.
        credentials: For a server behind TLS.
        api_key: For a server that asks for one.

    With `tianyuan serve` running:

        >>> with Client("127.0.0.1:50051") as client:
        ...     client.score("(;SZ[9]RU[Chinese]KM[7.5];B[ee])", dead=[]).result
        'B+73.5'
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        timeout: float | None = 60,
        credentials: grpc.ChannelCredentials | None = None,
        api_key: str | None = None,
    ) -> None:
        self._metadata = [("authorization", f"Bearer {api_key.strip()}")] if api_key else []
        target, self._timeout = address.removeprefix("http://").rstrip("/"), timeout
        # The answers to a batch are larger than its questions, which only the server limits.
        options = [("grpc.max_receive_message_length", -1)]
        # By game, the ids of requests that failed, and so may yet be carried out.
        self._unanswered: dict[str, dict[tuple[str, bytes], str]] = {}
        self._channel = (
            grpc.insecure_channel(target, options)
            if credentials is None
            else grpc.secure_channel(target, credentials, options)
        )

    def check_move(self, game: _GameLike, move: str) -> Any:
        """Whether a move such as `"D4"` is legal, why not, and what it captures."""
        return self.call("RulesService/CheckMove", game=game, move=move)

    def legal_moves(self, game: _GameLike) -> Any:
        """Every legal move of the side to move."""
        return self.call("RulesService/ListLegalMoves", game=game)

    def check_game(self, game: _GameLike) -> Any:
        """The first illegal move, if there is one, and the last position."""
        return self.call("RulesService/CheckGame", game=game)

    def score(self, game: _GameLike, *, dead: Sequence[str] | None = None) -> Any:
        """The count. `dead` is as for `Game.count`."""
        if isinstance(dead, str):
            raise TypeError(f"dead must be a list of points, such as [{dead!r}]")
        given = {} if dead is None else {"dead": dead, "dead_stones": "DEAD_STONES_GIVEN"}
        return self.call("RulesService/Score", game=game, **given)

    def ask(self, questions: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Many questions in one call, each such as `{"score": {"game": game}}`."""
        batch = [_question(question) for question in questions]
        return list(self.call("RulesService/AskBatch", questions=batch).answers)

    def stream(self, questions: Iterable[Mapping[str, Any]]) -> Iterator[Any]:
        """The same questions on one stream, each answered as it is sent."""
        failures: list[Exception] = []

        def requests() -> Iterator[Any]:
            # gRPC reads these on a thread of its own, and would turn any exception into UNKNOWN.
            try:
                for question in questions:
                    yield proto.AskStreamRequest(question=_question(question))
            except Exception as failure:  # noqa: BLE001 (`answers` raises it.)
                failures.append(failure)

        def answers(responses: Iterable[Any]) -> Iterator[Any]:
            yield from (response.answer for response in responses)
            if failures:
                raise failures[0]

        return answers(self._method("RulesService/AskStream")(requests()))

    def choose_move(self, game: _GameLike, *, visits: int | None = None) -> Any:
        """The engine's move."""
        return self.call("EngineService/ChooseMove", game=game, visits=visits)

    def analyze(self, game: _GameLike, *, visits: int | None = None) -> Any:
        """The engine's candidates, win rate, lead and ownership."""
        return self.call("EngineService/Analyze", game=game, visits=visits)

    def call(self, method: str, /, **fields: Any) -> Any:
        """Any call that takes one request, such as `call("RulesService/ListRuleSets")`.

        `GameService/WatchGame` gives an iterator of answers, which its `cancel()` ends.

        A call that writes to a game gets a `request_id`, unless you give one. If it fails as
        `UNAVAILABLE` or past its deadline, make the same call again: it takes effect only once.
        """
        descriptor = _descriptor(method)
        if descriptor.client_streaming:
            raise ValueError(f"{method} takes a stream of requests: use `stream`")
        request = getattr(proto, descriptor.input_type.name)(**_with_game(fields))
        timeout = None if descriptor.server_streaming else self._timeout
        if "request_id" not in descriptor.input_type.fields_by_name or request.request_id:
            return self._method(method)(request, timeout=timeout)
        game, asked = getattr(request, "game_id", ""), (method, request.SerializeToString())
        request.request_id = self._unanswered.get(game, {}).pop(asked, None) or str(uuid.uuid4())
        try:
            answer = self._method(method)(request, timeout=timeout)
        except grpc.RpcError as error:
            if error.code() in _UNCERTAIN:
                self._unanswered.setdefault(game, {})[asked] = request.request_id
            raise
        if game:
            # The caller has gone on, so the same call later is a new request.
            self._unanswered.pop(game, None)
        return answer

    def close(self) -> None:
        """Ends the connection and its streams, as leaving a `with` does."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _method(self, method: str) -> Any:
        descriptor = _descriptor(method)
        ends = (descriptor.client_streaming, descriptor.server_streaming)
        kind = "_".join("stream" if streams else "unary" for streams in ends)
        call = getattr(self._channel, kind)(
            f"/tianyuan.v1.{method}",
            request_serializer=lambda request: request.SerializeToString(),
            response_deserializer=getattr(proto, descriptor.output_type.name).FromString,
        )
        return functools.partial(call, metadata=self._metadata)


def _with_game(fields: Any) -> Any:
    """A request's fields, with a `Game` or SGF turned into those of a `tianyuan.v1.Game`."""
    game = fields.get("game") if isinstance(fields, Mapping) else None
    if not isinstance(game, Game | str | bytes):
        return fields
    sgf = game.to_sgf() if isinstance(game, Game) else game
    return {**fields, "game": {"sgf" if isinstance(sgf, str) else "sgf_bytes": sgf}}


def _question(question: Any) -> Any:
    if not isinstance(question, Mapping):
        return question
    return {name: _with_game(value) for name, value in question.items()}


def _descriptor(method: str) -> Any:
    try:
        return proto._POOL.FindMethodByName(f"tianyuan.v1.{method.replace('/', '.')}")
    except KeyError:
        raise ValueError(
            f"there is no call {method!r}: name one as in 'RulesService/Score'"
        ) from None
