"""Each way to install, as docs/install.md has it. What is installed then works in an empty folder.

The builds are not optimised, and share what they can with the workspace's, to take minutes and not
an hour.
"""

import json
import os
import re
import shutil
import sys
import urllib.request
from pathlib import Path

import pytest

from manual import at, block, changed, inline, shell
from programs import ROOT, Background, run
from serving import FLAGS
from training import TINY

pytestmark = [pytest.mark.release, pytest.mark.system]

BUILDING = 1800  # Seconds.
LIBTORCH = ROOT / ".tools" / "libtorch"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("clone")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: name and (ROOT / name).exists(), listed.stdout.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    author = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    shell(f"git init -q && git add . && git {author} commit -qm test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def packages(clone, tmp_path_factory):
    """The packaged crates, unpacked where they can reach nothing of the project but one another."""
    folder = tmp_path_factory.mktemp("packages")
    package = inline("docs/install.md", "cargo package")
    shell(package, cwd=clone, env={"CARGO_TARGET_DIR": str(folder)}, timeout=BUILDING)
    for file in folder.glob("package/*.crate"):
        run("tar", "-xzf", file, cwd=folder)
        (folder / file.stem).rename(folder / file.stem.rpartition("-")[0])
    return folder


class User:
    """Somebody with an empty folder to work in, and another that programs are installed into."""

    def __init__(self, home, clone):
        self.prefix, self.folder, self.log = home / "prefix", home / "empty", home / "log"
        self.folder.mkdir()
        self._variables = {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "REPO": clone.as_uri(),
            "CARGO_INSTALL_ROOT": str(self.prefix),
            "CARGO_TARGET_DIR": str(home / "target"),
            "CARGO_BUILD_BUILD_DIR": str(ROOT / os.environ.get("CARGO_TARGET_DIR", "target")),
            "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
            "LD_LIBRARY_PATH": "",
        }

    def shell(self, code, cwd=None, stdin=""):
        where = cwd or self.folder
        return shell(code, cwd=where, stdin=stdin, env=self._variables, timeout=BUILDING)

    def install_package(self, folder, *needed):
        """No registry has the crates that it needs, so its lock file is pointed at theirs."""
        patches = " ".join(
            f"""--config 'patch.crates-io.{name}.path="{folder.parent / name}"'"""
            for name in needed
        )
        self.shell(f"cargo update --workspace {patches}", cwd=folder)
        self.shell(f"LIBTORCH={LIBTORCH} cargo install --locked --path . {patches}", cwd=folder)


@pytest.fixture
def user(tmp_path, clone):
    return User(tmp_path, clone)


def fetch(url, body=None):
    request = urllib.request.Request(url, body, {"content-type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return answer.read().decode()


def assert_the_service_works(user):
    assert "Result: W+2.5" in user.shell(block("README.md", "$ echo").split("\n")[0][2:])
    serve = [user.prefix / "bin" / "tianyuan", "serve", *FLAGS, "--db", user.folder / "games.db"]
    with Background(serve, user.log) as server:
        url = "http://" + json.loads(server.wait_for_output(re.compile('.*"serving".*'))[0])["grpc"]
        assert fetch(url) == (ROOT / "crates/service/page/index.html").read_text()
        question = b'{"game": {"sgf": "(;SZ[9]KM[7.5];B[ee])"}}'
        assert "B+73.5" in fetch(f"{url}/tianyuan.v1.RulesService/Score", question)
        assert "gameId" in fetch(f"{url}/tianyuan.v1.GameService/CreateGame", b'{"settings": {}}')


def assert_the_trainer_works(user):
    def first_move(flags):
        moves = "boardsize 9\ngenmove b\n"
        return user.shell(f"tianyuan-selfplay gtp --visits 1 {flags}", stdin=moves).split()[-1]

    # Only a trained net can be trusted to open away from the edge.
    assert re.fullmatch("[C-G][3-7]", first_move(""))
    flags = f"--config 13x13 --set '{TINY}' --games 2 --threads 1 --metrics 127.0.0.1:0"
    user.shell(f"tianyuan-selfplay train --run run {flags}")
    assert re.fullmatch("[A-J][1-9]", first_move("--model run"))


def assert_the_package_works(user):
    script = block("README.md", "BatchEnv") + "print(tianyuan.__file__, step.legal.shape)\n"
    file, shape = user.shell("python -", stdin=script).split(maxsplit=1)
    assert (Path(file).is_relative_to(user.prefix), shape) == (True, "(1024, 82)\n")
    user.shell("python -c 'import tianyuan.client, tianyuan.runs' && tianyuan-cluster --help")


def test_the_service_from_git(user):
    assert user.shell(block("docs/install.md", "tianyuan-service")).startswith("tianyuan 0.")
    assert_the_service_works(user)


def test_the_service_from_its_package(user, packages):
    user.install_package(packages / "tianyuan-service", "tianyuan-rules")
    assert_the_service_works(user)


def test_the_trainer_from_git(user):
    own = {"~/.local/share/tianyuan/libtorch": LIBTORCH, "scripts/": f"{ROOT}/scripts/"}
    printed = user.shell(changed(block("docs/install.md", "scripts/libtorch.py"), own))
    assert printed.startswith("tianyuan-selfplay 0.")
    assert_the_trainer_works(user)


def test_the_trainer_from_its_package(user, packages):
    user.install_package(packages / "tianyuan-selfplay", "tianyuan-rules", "tianyuan-service")
    assert_the_trainer_works(user)


def test_the_engine_without_libtorch_plays_and_says_that_it_cannot_train(user):
    # Looking for libtorch would fail the build.
    user.shell("LIBTORCH=/nowhere " + block("docs/install.md", "--no-default-features"))
    assert "torch" not in run("ldd", user.prefix / "bin" / "tianyuan-selfplay").stdout
    moves = user.shell("tianyuan-selfplay gtp --visits 2", stdin="boardsize 9\ngenmove b\n")
    assert re.fullmatch("[C-G][3-7]", moves.split()[-1])
    for command in (
        "train --run run --metrics 127.0.0.1:0",
        "gtp --inference tch",
        "gtp --device cuda",
    ):
        assert "needs libtorch" in user.shell(f"! tianyuan-selfplay {command} 2>&1")


def test_the_python_package_from_git(user):
    run(sys.executable, "-m", "venv", user.prefix)
    user.shell(block("docs/install.md", "git+"))
    assert_the_package_works(user)


def test_the_python_package_from_a_clone(user, clone):
    run(sys.executable, "-m", "venv", user.prefix)
    user.shell(block("docs/python.md", "pip install"), cwd=clone)
    assert_the_package_works(user)


def test_the_python_package_from_its_wheel(user, clone):
    run(sys.executable, "-m", "venv", user.prefix)
    user.shell(changed(block("docs/install.md", "pip wheel"), {"./training": clone / "training"}))
    shutil.rmtree(user.folder / "dist")
    assert_the_package_works(user)


def test_a_rust_program_of_ones_own(user, server):
    # The workspace's lock file keeps a new release of some dependency from failing this test.
    seeded = {"cd judge\n": f"cd judge && cp {ROOT / 'Cargo.lock'} .\n"}
    user.shell(changed(block("docs/rust.md", "cargo new"), seeded))
    project = user.folder / "judge"
    (project / "src/main.rs").write_text(at(server.address, block("docs/rust.md", "async fn main")))
    assert user.shell("cargo run --release", cwd=project).splitlines() == [
        "occupied: the point is occupied by Black",
        "B+73.5, settled: false",
        "B+73.5",
    ]
