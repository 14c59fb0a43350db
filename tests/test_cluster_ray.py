"""`tianyuan-cluster`: a learner and its workers on Ray."""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from tianyuan._cluster.connection import local_environment

from fleet import REFUSAL, SETTINGS, Fleet, audit, events
from manual import block, changed, commands
from programs import PATIENCE, Background, binary, environment, run, wait_for
from scraping import Scrape
from seaweed import BUCKET, SECRET, s3_variables, shared_store

LAUNCHER = ["nice", Path(sys.executable).with_name("tianyuan-cluster")]
PLACED = re.compile(r"\((learner|worker \d+) .*process (\d+) on .*, node (\w+)")
FLAGS = ["--log-json", "--metrics", "127.0.0.1:0"]
LOOPBACK = {"0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000"}


def command(location, *options, learner=(), workers=1, program=None):
    return [
        *[*LAUNCHER, "--run", location, "--workers", workers, *options],
        *["--binary", program or binary("tianyuan-selfplay"), f"--worker-flags={' '.join(FLAGS)}"],
        *["--", "--set", SETTINGS, *FLAGS, *learner],
    ]


def from_the_manual(words, changes):
    """Its launch that has these words, with small settings and logs that a test can read."""
    launches = commands(block("docs/cluster.md", "tianyuan-cluster --run"))
    (launch,) = (launch for launch in launches if words in launch)
    own, _, learner = changed(launch, changes).partition(" -- ")
    return [
        *["nice", *shlex.split(own), f"--worker-flags={' '.join(FLAGS)}"],
        *["--", *shlex.split(learner), "--set", SETTINGS, *FLAGS],
    ]


class Launcher(Background):
    def __exit__(self, *_):
        super().__exit__()
        pids = [int(pid) for _, pid, _ in PLACED.findall(self.output())]
        wait_for(lambda: not any(map(arguments, pids)), "the children to die with the launcher")

    def placed(self, name, nth=1):
        """Waits for the nth process of that name, and gives its id and its node."""
        self.wait_for_output(re.compile(rf"(?s)(\({name} [^\n]*process \d+ on .*?){{{nth}}}"))
        _, pid, node = [found for found in PLACED.findall(self.output()) if found[0] == name][
            nth - 1
        ]
        return int(pid), node

    def whole_log(self, ray_folder):
        """What its processes wrote, from Ray's files: Ray may not have passed on the last lines."""
        files = ray_folder.glob("ray/session_latest/logs/worker-*.out")
        starts = [f"process {pid} on" for _, pid, _ in PLACED.findall(self.output())]
        texts = [file.read_text() for file in files]
        return "\n".join(text for text in texts if any(start in text for start in starts))

    def see_training(self, learners=1):
        """Waits until so many learners have begun, and the last takes in games and learns."""
        self.wait_for_output(re.compile(rf'(?s)("message":"training".*?){{{learners}}}'))
        url = events(self.output(), "training")[-1]["metrics"]
        writes = len(events(self.output(), "stored"))
        wait_for(lambda: len(events(self.output(), "stored")) > writes, "a worker to store games")
        for name in ("tianyuan_train_games_total", "tianyuan_train_steps_total"):
            before = Scrape(url).total(name)
            wait_for(lambda n=name, b=before: Scrape(url).total(n) > b, f"{name} to rise")


def arguments(pid):
    """The command line of a process: empty once it is dead."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
    return []


def listening_addresses(session):
    """Those of the TCP sockets of a session's processes, as the kernel writes them."""
    held = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(process.name)) == session:
                held |= {str(link.readlink()) for link in (process / "fd").iterdir()}
    tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held}


@pytest.fixture(scope="module")
def ray_folder():
    # Pytest's own folders have names too long for Ray's sockets.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture(scope="module")
def store(pytestconfig):
    return shared_store(pytestconfig)


@pytest.fixture(scope="module")
def nodes(ray_folder):
    """A head without CPUs, and two nodes of two each, which have the program on their PATH."""
    path = {"PATH": os.pathsep.join([str(binary("tianyuan-selfplay").parent), *os.get_exec_path()])}
    env = local_environment(ray_folder) | {"RAY_TMPDIR": str(ray_folder)}
    script = ["nice", sys.executable, Path(__file__).with_name("ray_nodes.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    # The nodes' own settings lead to no store, so the launcher has to bring the right ones.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        decoy = s3_variables(closed.getsockname()[1], "no-secret")
        with subprocess.Popen(script, env=environment(**env | decoy | path), **pipes) as cluster:

            def answer(start):
                line = next((line for line in cluster.stdout if line.startswith(start)), None)
                assert line, "the cluster has ended"
                return line.split()[-1]

            def kill(node):
                print(node, file=cluster.stdin)
                answer("killed")

            def add():
                print("add", file=cluster.stdin)
                answer("added")

            address = answer("listening")
            yield SimpleNamespace(env=env | {"RAY_ADDRESS": address}, kill=kill, add=add)
            cluster.communicate(timeout=PATIENCE)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--workers", "0"], "--workers"),
        (["--minutes", "nan"], "--minutes"),
        (["--worker-gpus", "2"], "--worker-gpus"),
        (["--", "--minutes", "5"], "give --minutes to tianyuan-cluster itself"),
        (["--address", "local", "--binary", "no-such-program"], "cannot find no-such-program"),
    ],
)
def test_a_wrong_option_is_refused_before_ray_starts(tmp_path, flags, named):
    assert named in run(*LAUNCHER, "--run", tmp_path, "--workers", 1, *flags, status=2).stderr


def test_without_ray_it_says_what_to_install(tmp_path):
    code = "import sys, tianyuan._cluster.main as c; sys.modules['ray'] = None; sys.exit(c.main())"
    env = {"TIANYUAN_RUN": str(tmp_path), "TIANYUAN_WORKERS": "1"}
    assert "tianyuan[ray]" in run(sys.executable, "-c", code, env=env, status=2).stderr


def test_an_address_where_nothing_listens_is_named(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        error = run(*command(tmp_path, "--address", address), status=2).stderr
    assert f"no Ray cluster answers at {address}" in error


@pytest.mark.release
@pytest.mark.system
@pytest.mark.usefixtures("in_empty_folder")
def test_a_local_cluster_trains_on_loopback_until_ctrl_c(protos, ray_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    Path("target").symlink_to(binary("tianyuan-selfplay").parent.parent)
    launch = from_the_manual("--binary", {"--workers 2": "--workers 1"})
    with Launcher(launch, tmp_path / "log", {"RAY_TMPDIR": str(ray_folder / "own")}) as launcher:
        launcher.see_training()
        assert set() < listening_addresses(launcher.process.pid) <= LOOPBACK
        os.killpg(launcher.process.pid, signal.SIGINT)
        assert launcher.exit_status() == 0, launcher.output()
        assert not listening_addresses(launcher.process.pid)
        log = launcher.whole_log(ray_folder / "own")
        audit(protos, tmp_path / "runs/big", log, log)


@pytest.mark.release
@pytest.mark.system
@pytest.mark.usefixtures("in_empty_folder")
def test_a_run_in_s3_loses_a_node_and_recovers(protos, store, nodes, ray_folder, tmp_path):
    store.wait_until_ready()
    smaller = {
        "s3://runs/big": f"s3://{BUCKET}/ray",
        "head:6379": nodes.env["RAY_ADDRESS"],
        "--workers 64 --threads 4": "--workers 1 --threads 1",
        "--learner-gpus 1": "--learner-threads 1 --minutes 30",
    }
    launch, env = from_the_manual("--address", smaller), nodes.env | s3_variables(store.port)
    with Launcher(launch, tmp_path / "log", env) as launcher:
        launcher.see_training()

        os.kill(launcher.placed("worker 1")[0], signal.SIGKILL)
        launcher.placed("worker 1", nth=2)
        launcher.see_training()

        first, lost = launcher.placed("learner")
        minutes = float(arguments(first)[-1])
        nodes.kill(lost)
        wait_for(lambda: not arguments(first), "the learner to die with its node")
        second, node = launcher.placed("learner", nth=2)
        assert node != lost
        assert float(arguments(second)[-1]) < minutes <= 30
        launcher.see_training(learners=2)
        nodes.add()

        launcher.process.terminate()
        assert launcher.exit_status() == 0, launcher.output()
        copy = store.download("ray", tmp_path / "copy")
        log = launcher.whole_log(ray_folder)
        audit(protos, copy, log, log, killed=2)

    logs = [file for file in ray_folder.glob("ray/session_latest/logs/**/*") if file.is_file()]
    assert logs
    assert not [file for file in logs if SECRET.encode() in file.read_bytes()]
    assert SECRET not in launcher.output()


@pytest.mark.release
@pytest.mark.system
def test_minutes_end_the_launch(nodes, tmp_path):
    assert "done" in run(*command(tmp_path / "run", "--minutes", 0.03), env=nodes.env).stderr


@pytest.mark.release
@pytest.mark.system
@pytest.mark.parametrize(
    ("options", "given", "named"),
    [
        ([], {"learner": ["--set", "net.blokcs=2"]}, "error: learner on .*net.blokcs"),
        ([], {"program": "no-such-program"}, "error: .*cannot run no-such-program"),
        ([], {"program": "false"}, "error: .*ended with status 1, 5 times in a row"),
        (["--learner-threads", 1, "--threads", 2], {"workers": 2}, "room for 1 .* not for 2"),
        (["--learner-gpus", 1], {}, "no node has .* 1 GPU"),
    ],
)
def test_what_cannot_work_ends_the_launch(nodes, tmp_path, options, given, named):
    error = run(*command(tmp_path / "run", *options, **given), env=nodes.env, status=2).stderr
    assert re.search(named, error)


@pytest.mark.release
@pytest.mark.system
def test_a_restarted_learner_waits_for_the_run_to_be_let_go(nodes, tmp_path):
    folder = tmp_path / "run"
    with (
        Launcher(command(folder), tmp_path / "log", nodes.env) as launcher,
        Fleet(folder, tmp_path) as fleet,
    ):
        launcher.see_training()
        pid, _ = launcher.placed("learner")
        # Its Ray worker is held still until another learner has the run.
        holder = int(re.search(r"\(learner pid=(\d+)", launcher.output())[1])
        os.kill(holder, signal.SIGSTOP)
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not arguments(pid), "the learner to die")
        other = fleet.learner()
        other.metrics_url()
        os.kill(holder, signal.SIGKILL)
        launcher.wait_for_output(re.compile(REFUSAL))
        other.stop()
        launcher.see_training(learners=2)
