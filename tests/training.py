"""Runs the trainer on boards and nets small enough for a test, and serves its models."""

import contextlib
import json
import re
import struct

import grpc

from programs import PATIENCE, Background, binary, run
from serving import FLAGS

TINY = (
    "game.size=5,net.blocks=1,net.channels=8,selfplay.parallel_games=16,learner.batch=32,growth=[]"
)
METRICS_URL = re.compile(r"http://127\.0\.0\.1:\d+/metrics")


def selfplay(*arguments, **options):
    """Runs the `tianyuan-selfplay` binary, with the options of `run`."""
    return run(binary("tianyuan-selfplay"), *arguments, **options)


def train_flags(folder, *flags, settings=TINY):
    given = ["--set", settings] if settings else []
    return ["train", "--run", folder, "--metrics", "127.0.0.1:0", *given, *flags]


def train(folder, *flags, settings=TINY, **options):
    return selfplay(*train_flags(folder, *flags, settings=settings), **options)


def train_serially(folder, *flags, **options):
    """Takes the steps that its games earn. Other threads could reach `--games` before the first."""
    return train(folder, "--threads", 1, *flags, **options)


def start_training(folder, log, *flags):
    """A trainer that goes on until it is stopped, and saves often."""
    flags = train_flags(folder, "--set", "save.checkpoint_seconds=0.2", "--threads", 2, *flags)
    return Background([binary("tianyuan-selfplay"), *flags], log)


@contextlib.contextmanager
def serving_engine(protos, log, *flags):
    with Background([binary("tianyuan-selfplay"), "serve", *FLAGS, *flags], log) as process:
        process.where = json.loads(process.wait_for_output(re.compile(r'.*"serving".*'))[0])
        options = [("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(process.where["grpc"], options) as channel:

            def call(method, **fields):
                request = getattr(protos, f"{method}Request")(**fields)
                return getattr(protos.EngineServiceStub(channel), method)(request, PATIENCE)

            process.call = call
            yield process


def stored_games(protos, folder):
    chunks = sorted((folder / "games").glob("*.pb"))
    return [
        game for file in chunks for game in protos.GameChunk.FromString(file.read_bytes()).games
    ]


def models(folder, kind="models"):
    """Oldest first."""
    return sorted((folder / kind).glob("*.safetensors"))


def safetensors(file):
    """The header and the data of a file, read as its format's specification says."""
    content = file.read_bytes()
    (length,) = struct.unpack_from("<Q", content)
    return json.loads(content[8 : 8 + length]), content[8 + length :]
