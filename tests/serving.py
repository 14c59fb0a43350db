"""Starts `tianyuan serve` on free ports, and calls it with grpcio."""

import json
import queue
import re

import grpc

from programs import PATIENCE, Background, binary

FREE_PORT = "127.0.0.1:0"
FLAGS = ("--listen", FREE_PORT, "--metrics", FREE_PORT, "--log-json")
SERVICE = "tianyuan.v1.RulesService"


class Server(Background):
    """The service, and a channel to it. It is ready once the `with` is entered."""

    def __init__(self, protos, log, flags=FLAGS, env=None):
        env = {"TIANYUAN_DB": str(log.with_suffix(".db"))} | (env or {})
        super().__init__([binary("tianyuan"), "serve", *flags], log, env)
        self.protos = protos

    def __enter__(self):
        try:
            serving = json.loads(self.wait_for_output(re.compile(r'.*"serving".*'))[0])
            self.address, self.metrics_url = serving["grpc"], serving["metrics"]
        except BaseException:
            super().__exit__()
            raise
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        self.stub = self.protos.RulesServiceStub(self.channel)
        self.games = self.protos.GameServiceStub(self.channel)
        return self

    def __exit__(self, *_):
        self.channel.close()
        super().__exit__()

    def logs(self):
        return [json.loads(line) for line in self.output().splitlines()]

    def call(self, method, **fields):
        """A unary call of `RulesService`. A message in the request may be given as a dict."""
        request = getattr(self.protos, f"{method}Request")(**fields)
        return getattr(self.stub, method)(request, timeout=PATIENCE)

    def stream(self):
        return Stream(self.protos, self.stub)


class Stream:
    """An open `AskStream`, on which each question waits for its answer."""

    def __init__(self, protos, stub):
        self._protos, self._requests = protos, queue.SimpleQueue()
        self.responses = stub.AskStream(iter(self._requests.get, None), timeout=PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._requests.put(None)
        self.responses.cancel()

    def ask(self, **question):
        self._requests.put(self._protos.AskStreamRequest(question=question))
        return next(self.responses).answer

    def finish(self):
        """Says that no question follows, and returns the call's status."""
        self._requests.put(None)
        assert list(self.responses) == []
        return self.responses.code()
