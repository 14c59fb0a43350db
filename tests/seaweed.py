"""An S3 store of the tests' own, on loopback, and a line to it that can be cut."""

import contextlib
import json
import socket
import tempfile
import threading
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from programs import PATIENCE, Background, need, wait_for

BUCKET, KEY, SECRET = "runs", "tianyuan-tests", "s3cret-of-the-store"


def s3_variables(port, secret=SECRET):
    """All that a client needs, so that it asks no cloud's metadata service for the rest."""
    return {
        "AWS_ENDPOINT": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_REGION": "us-east-1",
        # These would override the above, or lead elsewhere, if the developer had them set.
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "NO_PROXY": "127.0.0.1",
    }


def _free_ports(count):
    with contextlib.ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


class Seaweed(Background):
    """SeaweedFS. The tests read it through its filer, and so share no code with its S3 clients."""

    def __init__(self, folder):
        parts = ("master", "volume", "filer", "s3")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        ports = dict(zip(names, _free_ports(len(names)), strict=True))
        self.port, self._filer = ports["s3.port"], f"http://127.0.0.1:{ports['filer.port']}"
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        user = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        flags = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [need("weed"), "server", *(f"-{name}={value}" for name, value in flags.items())]
        super().__init__(command, folder / "log", {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"})
        self._sockets = [f"seaweedfs-{p}-grpc-{ports[f'{p}.port.grpc']}.sock" for p in parts]

    def __exit__(self, *_):
        super().__exit__()
        for name in self._sockets:  # No flag moves these.
            Path("/tmp", name).unlink(missing_ok=True)

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.output()
            with contextlib.suppress(OSError):
                # The first write makes the bucket, and the second waits out the server's warm-up.
                for _ in range(2):
                    self._call(f"/buckets/{BUCKET}/ready", b"." * 4096, "PUT")
                socket.create_connection(("127.0.0.1", self.port)).close()
                return True
            return False

        wait_for(ready, "SeaweedFS")

    def download(self, prefix, folder):
        """Copies a stopped run's games and inbox into a folder."""
        for part in ("games", "inbox"):
            (folder / part).mkdir(parents=True)
            for path in self._list(f"/buckets/{BUCKET}/{prefix}/{part}/"):
                (folder / part / path.rpartition("/")[2]).write_bytes(self._call(path))
        return folder

    def _list(self, path):
        try:
            entries = json.loads(self._call(f"{path}?limit=100000"))["Entries"]
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
            return []
        return [entry["FullPath"] for entry in entries or ()]

    def _call(self, path, content=None, method="GET"):
        headers = {"Accept": "application/json", "Content-Type": "application/octet-stream"}
        request = urllib.request.Request(self._filer + path, content, headers, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=PATIENCE) as response:
            return response.read()


_SHARED = pytest.StashKey[Seaweed]()


def shared_store(config):
    """One server for the whole session, perhaps not yet ready: it takes 15 seconds to warm up."""
    if _SHARED not in config.stash:
        started = contextlib.ExitStack()
        config.add_cleanup(started.close)
        folder = Path(started.enter_context(tempfile.TemporaryDirectory()))
        config.stash[_SHARED] = started.enter_context(Seaweed(folder))
    return config.stash[_SHARED]


class Line:
    """A TCP proxy to a local port. While it is cut, every connection is dropped."""

    def __init__(self, target):
        self._target, self._listener = target, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._lock, self._open, self._is_cut = threading.Lock(), set(), False
        self._doomed_answers, self.refuses_lease = 0, False
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def cut(self):
        with self._lock:
            self._is_cut = True
            _hang_up(*self._open)

    def mend(self):
        with self._lock:
            self._is_cut = False

    def lose_answers(self, count):
        """The next writes to an inbox reach the store, but their answers never come back."""
        self._doomed_answers = count
        wait_for(lambda: self._doomed_answers <= 0, "writes to the inbox")

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with client, socket.create_connection(("127.0.0.1", self._target)) as store:
            with self._lock:
                if self._is_cut:
                    return
                self._open |= {client, store}
            doomed = threading.Event()

            def pass_request(data):
                request = data.partition(b"\r\n")[0]
                if self._doomed_answers > 0 and request[:4] == b"PUT " and b"/inbox/" in request:
                    self._doomed_answers -= 1
                    doomed.set()
                if self.refuses_lease and request[:4] == b"PUT " and b"/lease" in request:
                    client.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                    doomed.set()
                return True

            answers = [store, client, lambda _: not doomed.is_set()]
            answering = threading.Thread(target=_pump, args=answers, daemon=True)
            answering.start()
            _pump(client, store, pass_request)
            answering.join()
            with self._lock:
                self._open -= {client, store}


def _pump(source, sink, passes):
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        while (data := source.recv(1 << 16)) and passes(data):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*connections):
    for connection in connections:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
