"""Find a program, and install it from conda-forge or Debian if it is missing."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

HOME = Path(__file__).parent.parent / ".services"
PACKAGES = {
    "redis-server": "redis-server",
    "postgres": "postgresql",
    "weed": "seaweedfs",
    "prometheus": "prometheus",
    "kustomize": "kustomize",
    "docker-compose": "docker-compose",
    "etcd": "etcd",
    "kube-apiserver": "kubernetes-server",
    "kubectl": "kubernetes-client",
    "promtool": "promtool",
}


class Missing(Exception):
    pass


@cache
def find(program: str) -> Path:
    package = PACKAGES[program]
    own = HOME / package / "bin"
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)  # not on the path
    path = os.pathsep.join(map(str, [own, *os.get_exec_path(), *debian]))
    HOME.mkdir(exist_ok=True)
    with FileLock(HOME / "lock"):  # two test processes may want one program
        if not shutil.which(program, path=path):
            print(f"Installing {package} into {HOME}", file=sys.stderr)
            said = _unpack_promtool(own) if program == "promtool" else _install(package, program)
            if not (own / program).exists():
                raise Missing(f"{package} could not be installed: {said.strip()[-500:]}")
    return Path(shutil.which(program, path=path) or program).resolve()


def _install(package: str, program: str) -> str:
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise Missing(f"{package} is missing: put `{program}` on the path, or micromamba to install it")
    command = [installer, "create", "-y", "-q", "-p", str(HOME / package), "--override-channels"]
    return subprocess.run([*command, "-c", "conda-forge", package], capture_output=True, text=True).stderr


def _unpack_promtool(folder: Path) -> str:
    """conda-forge's Prometheus lacks it. Installing Debian's would start a server on every address."""
    folder.mkdir(parents=True, exist_ok=True)
    script = """
        fetch() { apt-get download -qq promtool || apt-get download -qq prometheus; }
        { fetch || { apt-get update -qq && fetch; }; } && dpkg -x prom*.deb . && mv usr/bin/promtool "$0"
    """
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(
            ["sh", "-c", script, folder], cwd=scratch, capture_output=True, text=True
        ).stderr
