"""End-to-end tests: the release binaries, driven by clients that are not ours.

With TIANYUAN_FAIL_ON_SKIP=1, a test that would be skipped fails instead.
"""

import contextlib
import importlib
import itertools
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import tianyuan

pytest.register_assert_rewrite("programs", "record_sets", "refereeing", "scraping", "serving")

from postgres import Postgres  # noqa: E402
from programs import ROOT, TORCH_PYTHON, binary, run  # noqa: E402
from serving import FLAGS, Server  # noqa: E402


def fail_if_skipped(report):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    if is_skip and os.environ.get("TIANYUAN_FAIL_ON_SKIP") == "1":
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]} (TIANYUAN_FAIL_ON_SKIP=1 allows no skip)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    """Where a reader of the manual stands: the programs and this Python are on the PATH."""
    folders = [binary("tianyuan").parent, Path(sys.executable).parent]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def protos(tmp_path_factory):
    """Every message, enum value and stub of `proto/`, compiled by protoc: `protos.GameChunk`."""
    source, out = ROOT / "proto", tmp_path_factory.mktemp("protos")
    flags = [f"-I{source}", f"--python_out={out}", f"--grpc_python_out={out}"]
    run(sys.executable, "-m", "grpc_tools.protoc", *flags, *source.rglob("*.proto"))
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tianyuan, "__path__", [*tianyuan.__path__, str(out / "tianyuan")])
        for file in sorted(out.rglob("*.py")):
            module = importlib.import_module(".".join(file.relative_to(out).with_suffix("").parts))
            names |= {name: value for name, value in vars(module).items() if name[0].isupper()}
    return SimpleNamespace(**names)


@pytest.fixture(scope="session")
def with_torch(tmp_path_factory):
    """Runs the Python that has PyTorch with our package, in a folder that has only `runs/9x9`."""
    found = "import importlib.util as it; assert it.find_spec('sb3_contrib')"
    if run(TORCH_PYTHON, "-c", found, status=None).returncode:
        pytest.skip(f"{TORCH_PYTHON} lacks requirements-torch.txt; set TIANYUAN_TORCH_PYTHON")
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    (site / "tianyuan").symlink_to(Path(tianyuan.__file__).parent)
    shutil.copytree(ROOT / "tests/released/format-1/run", folder / "runs/9x9")
    # Tests run side by side, and PyTorch's threads would spin while they wait for a core.
    options = {
        "env": {"PYTHONPATH": str(site), "OMP_NUM_THREADS": "1"},
        "cwd": folder,
        "timeout": 900,
    }
    return lambda *arguments, **more: run(TORCH_PYTHON, *arguments, **options, **more)


@pytest.fixture(scope="session")
def server(protos, tmp_path_factory):
    """One service with the default settings, shared by the tests that only ask it questions."""
    with Server(protos, tmp_path_factory.mktemp("server") / "log") as shared:
        yield shared


@pytest.fixture
def start_server(protos, tmp_path):
    """Starts a service for this test alone. Extra flags follow `base`, which picks free ports."""
    numbers = itertools.count()
    with contextlib.ExitStack() as started:

        def start(*flags, env=None, base=FLAGS):
            log = tmp_path / f"server-{next(numbers)}.log"
            return started.enter_context(Server(protos, log, [*base, *flags], env))

        yield start


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


def new_database(request, tmp_path_factory):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite://{tmp_path_factory.mktemp('games') / 'games.db'}"


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path_factory):
    """The URL of an empty database of each kind."""
    return new_database(request, tmp_path_factory)


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def game_server(request, protos, tmp_path_factory):
    """A service on each kind of database, shared by a module's tests."""
    flags = [*FLAGS, "--db", new_database(request, tmp_path_factory)]
    with Server(protos, tmp_path_factory.mktemp("games") / "log", flags) as shared:
        yield shared
