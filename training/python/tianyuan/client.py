"""A client for the services of `tianyuan serve` and `tianyuan-selfplay serve`."""

import functools
import ipaddress
import random
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self

import grpc

from tianyuan import Game, proto

__all__ = ["Client"]

_GameLike = Game | str | bytes | Mapping[str, Any]
_UNCERTAIN = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
_COMPRESSION = {None: grpc.Compression.NoCompression, "gzip": grpc.Compression.Gzip}
# The seconds before a broken feed is opened again. They double with each failure.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5
_OPTIONS = {
    # The answers to a batch are larger than its questions, which only the server limits.
    "grpc.max_receive_message_length": -1,
    # By default gRPC waits up to two minutes before it tries a server again.
    "grpc.max_reconnect_backoff_ms": 1000 * _LONGEST_PAUSE,
    # Without pings, a quiet stream would wait for ever on a machine that has vanished.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.http2.max_pings_without_data": 0,
}


class Client:
    """A connection to a server, or to any one of its replicas.

    A `game` is a `Game`, SGF as text or as a file's bytes, or the fields of a `tianyuan.v1.Game`.
    Answers are the messages of `tianyuan.proto`. An illegal move is an answer; a malformed request
    or a server that is away raises `grpc.RpcError`.

    Args:
        address: The server's host and port, or a list with each replica's IP address and port.
            Calls go to the first that can be reached, and to another once that one is lost.
        timeout: The seconds that a call may take. Streams have no limit.
        credentials: For a server behind TLS.
        api_key: For a server that asks for one.
        compression: `"gzip"` compresses requests, and lets the server compress its answers.

    With `tianyuan serve` running:

        >>> with Client("127.0.0.1:50051") as client:
        ...     client.score("(;SZ[9]RU[Chinese]KM[7.5];B[ee])", dead=[]).result
        'B+73.5'
    """

    def __init__(
        self,
        address: str | Sequence[str] = "127.0.0.1:50051",
        *,
        timeout: float | None = 60,
        credentials: grpc.ChannelCredentials | None = None,
        api_key: str | None = None,
        compression: Literal["gzip"] | None = None,
    ) -> None:
        if compression not in _COMPRESSION:
            raise ValueError(f"compression must be 'gzip' or None, not {compression!r}")
        self._metadata = [("authorization", f"Bearer {api_key.strip()}")] if api_key else []
        self._timeout = timeout
        given = [address] if isinstance(address, str) else address
        addresses = [it.removeprefix("http://").rstrip("/") for it in given]
        target, algorithm = _target(addresses), _COMPRESSION[compression]
        options: list[tuple[str, Any]] = [
            *_OPTIONS.items(),
            # gRPC would otherwise ask for compressed answers in any case.
            ("grpc.compression_enabled_algorithms_bitset", 1 | 1 << algorithm.value),
        ]
        if len(addresses) > 1:
            # gRPC would send the whole list as the host's name.
            options.append(("grpc.default_authority", addresses[0]))
        # By game, the ids of requests that failed, and so may yet be carried out.
        self._unanswered: dict[str, dict[tuple[str, bytes], str]] = {}
        self._channel = (
            grpc.insecure_channel(target, options, algorithm)
            if credentials is None
            else grpc.secure_channel(target, credentials, options, algorithm)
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

    def choose_move(
        self,
        game: _GameLike,
        *,
        visits: int | None = None,
        level: int | None = None,
        seed: int | None = None,
    ) -> Any:
        """The engine's move, after so many `visits` or at a `level` from 1 to 8.

        The same `seed` gives the same move, and another seed another game.
        """
        fields = {"visits": visits, "level": level, "seed": seed}
        return self.call("EngineService/ChooseMove", game=game, **fields)

    def analyze(self, game: _GameLike, *, visits: int | None = None) -> Any:
        """The engine's candidates, win rate, lead and ownership."""
        return self.call("EngineService/Analyze", game=game, visits=visits)

    def review(
        self,
        game: _GameLike,
        *,
        visits: int | None = None,
        ownership: bool = False,
        from_move: int = 0,
    ) -> Any:
        """What each move gained or lost, as an iterator of answers, which its `cancel()` ends.

        The first answer has the terms and any illegal move. Each later one has a `move`, starting
        with number `from_move`, where 0 is the position at the start.
        """
        fields = {"visits": visits, "ownership": ownership, "from_move": from_move}
        return self.call("EngineService/Review", game=game, **fields)

    def watch_games(
        self,
        *,
        cursor: str = "",
        from_start: bool = False,
        labels: Mapping[str, str] | None = None,
    ) -> Generator[Any, None, None]:
        """The events of every game that has these `labels`, as answers with `changes` and `cursor`.

        It starts after `cursor`. Without one it starts from the first stored event if `from_start`,
        and otherwise from when you take its first answer, which comes at once.

        While the service is `UNAVAILABLE` it tries again without end, and then goes on from its
        last answer, so no change is missed or repeated. Its `close()` ends it.
        """
        pause = _FIRST_PAUSE
        while True:
            start = {"cursor": cursor} if cursor else {"from_start": from_start}
            answers = self.call("GameService/WatchGames", labels=labels, **start)
            try:
                for answer in answers:
                    cursor, pause = answer.cursor, _FIRST_PAUSE
                    yield answer
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
            finally:
                answers.cancel()
            # At random, so that a replica's watchers do not all come back at once.
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def call(self, method: str, /, **fields: Any) -> Any:
        """Any call that takes one request, such as `call("RulesService/ListRuleSets")`.

        A stream such as `GameService/WatchGame` gives an iterator, which its `cancel()` ends.
        The `start` of `GameService/CreateGame` is given as a `game` is.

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
        game = getattr(request, "game_id", "")
        # Equal maps must give equal bytes.
        asked = (method, request.SerializeToString(deterministic=True))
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


def _target(addresses: Sequence[str]) -> str:
    """The addresses as gRPC names them. It takes a list only of IP addresses of one version."""
    if len(addresses) == 1:
        return addresses[0]
    try:
        hosts = [it.rpartition(":")[0].strip("[]") for it in addresses]
        (version,) = {ipaddress.ip_address(host).version for host in hosts}
    except ValueError:
        raise ValueError(
            f"replicas need IP addresses with ports, all IPv4 or all IPv6, not {addresses}:"
            " or give one name that resolves to all of them"
        ) from None
    return f"ipv{version}:{','.join(addresses)}"


def _with_game(fields: Any) -> Any:
    """A request's fields, with a `Game` or SGF turned into those of a `tianyuan.v1.Game`."""
    if not isinstance(fields, Mapping):
        return fields
    return {name: _game(it) if name in ("game", "start") else it for name, it in fields.items()}


def _game(game: Any) -> Any:
    if isinstance(game, Game):
        return {"sgf": game.to_sgf()}
    if isinstance(game, str | bytes):
        return {"sgf" if isinstance(game, str) else "sgf_bytes": game}
    return game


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
