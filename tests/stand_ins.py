"""Stand-ins for the base images, made of this machine's Debian packages, toolchain and libtorch.

Each keeps the promises of the real image that the Dockerfile and the compose file rely on, and
holds little else, so that nothing comes to depend on a program that the real one lacks.
"""

import io
import json
import os
import re
import subprocess
import tarfile
import time
import tomllib
from pathlib import Path

import pytest

from programs import ROOT, need, run, wait_for
from scraping import Scrape
from training import METRICS_URL, start_training

PASSWD = """\
root:x:0:0::/root:/bin/sh
postgres:x:999:999::/var/lib/postgresql:/bin/sh
nobody:x:65534:65534::/nonexistent:/bin/sh
"""
POSTGRES = """\
#!/bin/sh -e
if [ ! -s "$PGDATA/PG_VERSION" ]; then
    echo "$POSTGRES_PASSWORD" >/tmp/password
    initdb --no-sync -E UTF8 -U "$POSTGRES_USER" --pwfile=/tmp/password
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
    echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
fi
exec postgres -c listen_addresses=* -c jit=off
"""
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
PYTHON_PACKAGES = "asyncio collections concurrent encodings ensurepip importlib logging re urllib"
UNIT = re.compile(r"-([0-9a-f]{16})\b")  # In the name of each thing that cargo has built.
# Cargo builds again if one of these differs from what it was.
BUILD_VARIABLES = re.compile(r"LIBTORCH.*|RUSTFLAGS|CARGO_PROFILE_.*|CC|CXX|AR|C(XX)?FLAGS")


def debian(path):
    return Path(path) if Path(path).exists() else pytest.skip(f"Debian's {path} is not installed")


class Image:
    """Streams files into `docker import`. They keep their paths, unless they are given others."""

    def __init__(self, name, label, *instructions):
        changes = [f"LABEL {label}", "ENV PATH=/usr/local/bin:/usr/bin:/bin", *instructions]
        command = ["docker", "import", *(f"--change={it}" for it in changes), "-", name]
        self._docker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        self._added = {Path("/")}
        # Newer than any source, so that cargo finds its work done.
        self._time = int(time.time()) + 3600

    def __enter__(self):
        self._tar = tarfile.open(
            fileobj=self._docker.stdin, mode="w|", bufsize=1 << 20, copybufsize=1 << 20
        )
        self.folder("/tmp", mode=0o1777)
        self.write("/etc/passwd", PASSWD)
        self.write("/etc/group", "root:x:0:\npostgres:x:999:\nnogroup:x:65534:\n")
        self.programs("/bin/sh")
        return self

    def __exit__(self, *_):
        with self._docker:
            self._tar.close()
        assert self._docker.returncode == 0

    def _add(self, path, content=None, **fields):
        path = Path(path)
        if path not in self._added:
            self.folder(path.parent)
            self._added.add(path)
            entry = tarfile.TarInfo(str(path.relative_to("/")))
            for name, value in ({"mode": 0o755, "mtime": self._time} | fields).items():
                setattr(entry, name, value)
            self._tar.addfile(entry, content)

    def folder(self, path, owner=0, mode=0o755):
        self._add(path, type=tarfile.DIRTYPE, uid=owner, gid=owner, mode=mode)

    def link(self, path, target):
        self._add(path, type=tarfile.SYMTYPE, linkname=str(target))

    def write(self, path, text=""):
        self._add(path, io.BytesIO(text.encode()), size=len(text.encode()))

    def copy(self, *paths, to=None):
        """Files or whole folders. A link becomes what it leads to."""
        for path in map(Path, paths):
            if path.is_dir():
                for child in path.iterdir():
                    self.copy(child, to=to and Path(to, child.name))
            elif path.exists():
                with path.open("rb") as content:
                    self._add(to or path, content, size=path.stat().st_size)

    def programs(self, *paths):
        """With the libraries that they load."""
        libraries = re.findall(r"\s(/\S+) \(0x", run("ldd", *paths, status=None).stdout)
        self.copy(*paths, *map(os.path.normpath, libraries))


def make_run_image(name, label):
    """For debian:bookworm-slim."""
    with Image(name, label) as image:
        image.programs("/bin/bash", "/bin/cat", "/bin/grep", "/usr/bin/install")
        # The rest of the C runtime. An older library asks for these by name.
        (libc,) = re.findall(r"(/\S+)/libc\.so", run("ldd", "/bin/sh").stdout)
        for library in ("gcc_s", "m", "dl", "rt", "pthread"):
            image.copy(*Path(libc).glob(f"lib{library}.so.[0-9]"))


def make_postgres_image(name, label):
    home = max(debian("/usr/lib/postgresql").iterdir())
    data = "/var/lib/postgresql/data"
    settings = [f"ENV PATH={home}/bin:/bin PGDATA={data}", 'CMD ["/start"]']
    with Image(name, label, *settings) as image:
        programs = ("initdb", "postgres", "pg_dump", "pg_isready")
        image.programs(*(home / "bin" / it for it in programs))
        image.copy(home / "lib/plpgsql.so", home / "lib/dict_snowball.so")
        image.copy(f"/usr/share/postgresql/{home.name}", "/usr/share/zoneinfo/UTC")
        image.folder(data, owner=999)
        image.folder("/var/run/postgresql", owner=999)
        image.write("/start", POSTGRES)


def make_prometheus_image(name, label):
    flags = ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]
    program = debian("/usr/bin/prometheus")
    settings = [f'ENTRYPOINT ["{program}"]', f"CMD {json.dumps(flags)}", "USER nobody"]
    with Image(name, label, *settings) as image:
        image.programs(program, debian("/usr/bin/wget"))
        image.folder("/prometheus", owner=65534)


def make_build_image(name, label, scratch):
    """For rust:1-bookworm, as it would be after fetching libtorch and building the workspace.

    Compiling takes many minutes, so it holds the outcome of this machine's builds. Cargo still
    checks the lock file, and that the context has every source; but it could compile nothing here.
    """
    flags = ["--release", "--locked", "--workspace", "--message-format=json"]
    messages = run(need("cargo"), "build", *flags, cwd=ROOT, timeout=3600).stdout
    # The engine's binary goes elsewhere, so that it does not replace the one that tests run.
    flags += ["--no-default-features", "--features=tianyuan-service/games"]
    apart = {"CARGO_BUILD_BUILD_DIR": str(TARGET), "CARGO_TARGET_DIR": str(TARGET / "engine")}
    messages += run("cargo", "build", *flags, cwd=ROOT, env=apart, timeout=3600).stdout
    toolchain = Path(run("rustc", "--print", "sysroot", cwd=ROOT).stdout.strip())
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))

    variables = {key: it for key, it in os.environ.items() if BUILD_VARIABLES.fullmatch(key)}
    variables |= {"PATH": f"{toolchain}/bin:/usr/bin:/bin", "CARGO_HOME": str(home)}
    variables |= {"CARGO_NET_OFFLINE": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    settings = [f"ENV {key}={json.dumps(value)}" for key, value in variables.items()]
    with Image(name, label, *settings) as image:
        # Cargo's records hold this checkout's path.
        image.link("/source", ROOT)
        image.copy("/etc/ssl/certs/ca-certificates.crt")
        image.programs(toolchain / "bin/cargo", toolchain / "bin/rustc", "/bin/cp")
        add_python(image)
        add_registry(image, home)
        add_target(image, messages)
        add_libtorch(image, scratch)


def add_python(image):
    python = debian("/usr/bin/python3")
    library = Path("/usr/lib", python.resolve().name)
    debian(library / "ensurepip")
    image.programs(python)
    image.copy(*library.glob("*.py"), *library.glob("lib-dynload/_contextvars.*"))
    for package in PYTHON_PACKAGES.split():
        image.copy(*(library / package).rglob("*.py"))


def add_registry(image, home):
    """The index, and of each crate its manifest and the names of its roots."""
    registry = home / "registry"
    image.copy(registry / "index", *home.glob("config*"))
    locked = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    names = {f"{it['name']}-{it['version']}" for it in locked}
    for archive in (it for it in registry.glob("cache/*/*.crate") if it.stem in names):
        crate = registry / "src" / archive.parent.name / archive.stem
        image.write(archive, "unpacked already")
        image.copy(crate / "Cargo.toml", crate / ".cargo-ok")
        for pattern in ("build.rs", "src/lib.rs", "src/main.rs", "src/bin/**/*.rs"):
            for root in crate.glob(pattern):
                image.write(root)


def add_target(image, messages):
    """Cargo's records and our binaries. Of the rest it asks only that they exist."""
    release, names = TARGET / "release", ("tianyuan", "tianyuan-selfplay")
    ours = [folder / name for folder in (release, TARGET / "engine/release") for name in names]
    # The messages name our own crates' files without their hashes.
    units = set(UNIT.findall(" ".join([messages, *map(str, release.glob("*/*tianyuan*"))])))
    for pattern in (".fingerprint/*/*", "deps/*", "build/*/*", "build/*/out/**/*"):
        for file in release.glob(pattern):
            name = file.relative_to(release)
            if units.isdisjoint(UNIT.findall(name.parts[1])) or not file.is_file():
                continue
            is_record = name.parts[0] == ".fingerprint" or file.name in ("output", "root-output")
            if is_record or any(map(file.samefile, ours)):
                image.copy(file, to=ROOT / "target/release" / name)
            else:
                image.write(ROOT / "target/release" / name)


def add_libtorch(image, scratch):
    """The half of it that training loads on this CPU."""
    root = (ROOT / ".tools/libtorch").resolve()
    with start_training(scratch / "run", scratch / "log") as trainer:
        url = trainer.wait_for_output(METRICS_URL)[0]
        wait_for(lambda: Scrape(url).total("tianyuan_train_steps_total"), "a step")
        loaded = Path(f"/proc/{trainer.process.pid}/maps").read_text()
    for file in (root / "lib").iterdir():
        if f"{file.resolve()}\n" not in loaded:
            continue
        if file.is_symlink():
            image.link(file, file.resolve().name)
        else:
            image.copy(file)
    image.folder(root / "include/torch")
    image.link(ROOT / ".tools/libtorch", root)
    image.link(os.environ.get("LIBTORCH", root), root)
