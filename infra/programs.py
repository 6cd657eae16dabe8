"""Find a service's program, and install it from conda-forge if it is missing."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

HOME = Path(__file__).parent.parent / ".services"
PACKAGES = {
    "redis-server": "redis-server",
    "postgres": "postgresql",
    "weed": "seaweedfs",
    "prometheus": "prometheus",
}


class Missing(Exception):
    pass


@cache
def find(program: str) -> Path:
    package = PACKAGES[program]
    own = HOME / package / "bin" / program
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)  # not on the path
    if found := shutil.which(
        program, path=os.pathsep.join(map(str, [own.parent, *os.get_exec_path(), *debian]))
    ):
        return Path(found).resolve()
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise Missing(f"{package} is missing: put `{program}` on the path, or micromamba to install it")
    print(f"Installing {package} into {HOME}", file=sys.stderr)
    command = [
        installer,
        "create",
        "-y",
        "-q",
        "-p",
        HOME / package,
        "--override-channels",
        "-c",
        "conda-forge",
    ]
    done = subprocess.run([*map(str, command), package], capture_output=True, text=True)
    if not own.exists():
        raise Missing(f"{package} could not be installed: {done.stderr.strip()[-500:]}")
    return own
