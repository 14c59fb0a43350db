"""A client of the Go Text Protocol, for GNU Go and for our own engine."""

import subprocess

from programs import environment


class GtpError(Exception):
    """The engine answered with `?`."""


class GtpClient:
    """An engine in a child process. Leaving the `with` kills it."""

    def __init__(self, *command):
        self.process = subprocess.Popen(
            [str(part) for part in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment(),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def exchange(self, command):
        """The response as it was written, with its `=` or `?` and any id."""
        print(command, file=self.process.stdin, flush=True)
        lines = []
        while (line := self.process.stdout.readline()) != "\n":
            if not line:
                raise EOFError(f"the engine ended without answering {command!r}")
            lines.append(line)
        return "".join(lines).rstrip()

    def send(self, command):
        """The text of the response to a command without an id. A refusal raises `GtpError`."""
        response = self.exchange(command)
        if not response.startswith("="):
            raise GtpError(response.removeprefix("?").strip())
        return response[1:].strip()
