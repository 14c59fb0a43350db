"""Runs docker-compose.yml as a project of its own, on stand-ins for its base images."""

import json
import secrets
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import stand_ins
from manual import changed, shell
from programs import ROOT, need, run

SLOW = 900  # Seconds for a step that moves images about.


def docker(*arguments, **options):
    return run(need("docker"), *arguments, **options)


class Project:
    """Leaving the `with` removes its containers, volumes, network and images."""

    def __init__(self, scratch, **variables):
        self._name, self._scratch = f"tianyuan-test-{secrets.token_hex(4)}", scratch
        # Whatever is built on a stand-in inherits it.
        self._label = f"tianyuan.test={self._name}"
        self._images = {
            kind: f"{self._name}-stand-in-{kind.lower()}"
            for kind in ("BUILD", "RUN", "POSTGRES", "PROMETHEUS")
        }
        self._variables = variables | {f"{kind}_IMAGE": it for kind, it in self._images.items()}
        self._variables |= {"SERVICE_PORT": "0", "PROMETHEUS_PORT": "0"}
        # The old builder needs neither a plugin nor a registry.
        self._variables |= {"DOCKER_BUILDKIT": "0", "COMPOSE_DOCKER_CLI_BUILD": "1"}

    def __enter__(self):
        if docker("info", status=None).returncode != 0:
            pytest.skip("Docker's engine does not answer")
        return self

    def __exit__(self, *_):
        self.compose("down", "--volumes", "--timeout=0", status=None)
        # A step of the build that failed leaves its container.
        docker("container", "prune", "--force", f"--filter=label={self._label}")
        docker("image", "prune", "--all", "--force", f"--filter=label={self._label}", timeout=SLOW)

    def make_stand_ins(self):
        images, label = self._images, self._label
        with ThreadPoolExecutor() as pool:
            for made in (
                pool.submit(stand_ins.make_build_image, images["BUILD"], label, self._scratch),
                pool.submit(stand_ins.make_run_image, images["RUN"], label),
                pool.submit(stand_ins.make_postgres_image, images["POSTGRES"], label),
                pool.submit(stand_ins.make_prometheus_image, images["PROMETHEUS"], label),
            ):
                made.result()

    def _compose_command(self):
        program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
        # Neither the developer's .env nor an override file.
        (empty := self._scratch / "env").touch()
        files = ["--file", ROOT / "docker-compose.yml", "--env-file", empty]
        return [*program, *map(str, files), "--project-name", self._name]

    def compose(self, *arguments, **options):
        command = [*self._compose_command(), *arguments]
        return run(*command, env=self._variables, cwd=ROOT, timeout=SLOW, **options).stdout

    def follow(self, code, cwd=ROOT):
        """Runs the manual's `docker compose` commands on this project."""
        code = changed(code, {"docker compose": shlex.join(self._compose_command())})
        return shell(code, env=self._variables, cwd=cwd, timeout=SLOW)

    def build(self, command):
        """Runs the manual's `docker build` on the stand-ins, and returns the image's name."""
        own = "docker build --build-arg BUILD_IMAGE --build-arg RUN_IMAGE"
        command = changed(command, {"docker build": own, "-t tianyuan-": f"-t {self._name}-alone-"})
        shell(command, env=self._variables, cwd=ROOT, timeout=SLOW)
        words = shlex.split(command)
        return words[words.index("-t") + 1]

    def services(self):
        return yaml.safe_load(self.compose("config"))["services"]

    def containers(self, service=None):
        """As `docker inspect` describes them."""
        labels = [f"project={self._name}", *([f"service={service}"] if service else [])]
        filters = [f"--filter=label=com.docker.compose.{label}" for label in labels]
        found = docker("ps", "--all", "--quiet", *filters).stdout.split()
        return json.loads(docker("inspect", *found).stdout)

    def address(self, service, port):
        (container,) = self.containers(service)
        (bound,) = container["NetworkSettings"]["Ports"][f"{port}/tcp"]
        return f"{bound['HostIp']}:{bound['HostPort']}"
