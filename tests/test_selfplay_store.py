"""Which answers of an S3 store are waited out, and which are errors. The store is a stand-in."""

import contextlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from programs import Background, binary
from seaweed import s3_variables
from training import selfplay

FLAGS = ["--run", "s3://runs/first", "--metrics", "127.0.0.1:0"]


@contextlib.contextmanager
def answering(status, code):
    """The port of a store that gives every request this answer."""
    body = f"<Error><Code>{code}</Code></Error>".encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_PUT = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.mark.parametrize("role", ["learner", "worker"])
@pytest.mark.parametrize(
    ("status", "code"),
    [
        (301, "PermanentRedirect"),
        (400, "InvalidToken"),
        (400, "InvalidBucketName"),
        (403, "SomethingNew"),
        (404, "NoSuchBucket"),
        (501, "NotImplemented"),
    ],
)
def test_a_lasting_answer_is_an_error(role, status, code):
    with answering(status, code) as port:
        said = selfplay(role, *FLAGS, env=s3_variables(port), status=2).stderr
    assert "s3://runs/first" in said
    assert "waiting for the run's store" not in said


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_an_answer_that_asks_for_another_try_is_waited_out_whatever_its_text(tmp_path, status):
    command = [binary("tianyuan-selfplay"), "learner", *FLAGS]
    with (
        answering(status, "AccessDenied") as port,
        Background(command, tmp_path / "log", s3_variables(port)) as learner,
    ):
        learner.wait_for_output(re.compile(f"waiting for the run's store.*{status}"))
        assert learner.process.poll() is None


@pytest.mark.parametrize("role", ["learner", "worker"])
def test_having_no_credentials_is_an_error(role, monkeypatch):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "WEB_IDENTITY_TOKEN_FILE"):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    for name in ("RELATIVE_URI", "FULL_URI"):
        monkeypatch.delenv(f"AWS_CONTAINER_CREDENTIALS_{name}", raising=False)
    # The search for a machine's role is sent to the stand-in too, which does not know one.
    with answering(503, "Away") as port:
        env = {name: it for name, it in s3_variables(port).items() if "KEY" not in name}
        env["AWS_METADATA_ENDPOINT"] = f"http://127.0.0.1:{port}"
        assert "found no credentials" in selfplay(role, *FLAGS, env=env, status=2).stderr


def test_a_name_that_no_bucket_can_have_is_an_error():
    with answering(503, "Away") as port:
        flags = ["--run", "s3://my runs/first", "--metrics", "127.0.0.1:0"]
        said = selfplay("learner", *flags, env=s3_variables(port), status=2).stderr
    assert '"my runs" is not the name of a bucket' in said
