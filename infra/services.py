"""Redis, PostgreSQL, SeaweedFS and Prometheus as processes on loopback, with their data in one folder."""

import json
import os
import pwd
import random
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import boto3
import httpx

from infra import programs
from infra.daemon import Daemon

HOST = "127.0.0.1"
RULES = Path(__file__).parent / "prometheus"
_WEED_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


class Services:
    """Ports and passwords are chosen once, and kept in the folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder.absolute()
        state = folder / "state.json"
        if not state.exists():
            names = ["api", "redis", "postgres", "prometheus", *_WEED_PORTS]
            ports = dict(zip(names, free_ports(len(names)), strict=True))
            state.write_text(json.dumps({"ports": ports, "password": secrets.token_hex(16)}))
        known = json.loads(state.read_text())
        self.ports: dict[str, int] = known["ports"]
        self._password: str = known["password"]

    def url(self, service: str) -> str:
        return f"http://{HOST}:{self.ports[service]}"

    def database_url(self, database: str = "postgres") -> str:
        return f"postgresql://knowtree:{self._password}@{HOST}:{self.ports['postgres']}/{database}"

    @property
    def settings(self) -> dict[str, str]:
        return {
            "KNOWTREE_DATABASE_URL": self.database_url(),
            "KNOWTREE_REDIS_URL": f"redis://:{self._password}@{HOST}:{self.ports['redis']}/0",
            "KNOWTREE_S3_URL": f"{self.url('s3.port')}/knowtree",
            "AWS_ACCESS_KEY_ID": "knowtree",
            "AWS_SECRET_ACCESS_KEY": self._password,
            "AWS_SESSION_TOKEN": "",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    @cached_property
    def redis(self) -> Daemon:
        """It keeps nothing on disk: the job table is the record."""
        lines = [f"bind {HOST}", f"port {self.ports['redis']}", f"requirepass {self._password}", 'save ""']
        command = [programs.find("redis-server"), self._write("redis.conf", "\n".join(lines))]
        return Daemon("redis", self.folder, command, _logged("Ready to accept"), options={"cwd": self.folder})

    @cached_property
    def postgres(self) -> Daemon:
        program = programs.find("postgres")
        home, options = self._postgres_home()
        if not (home / "data").exists():
            command: list[Any] = [
                program.with_name("initdb"),
                "-D",
                "new",
                "-U",
                "knowtree",
                "-E",
                "UTF8",
                "--locale=C",
            ]
            secret = home / "password"
            secret.write_text(self._password)
            secret.chmod(0o644)  # its folder is the server's alone
            shutil.rmtree(home / "new", ignore_errors=True)
            command += ["-A", "scram-sha-256", "--pwfile", secret]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
            (home / "new").rename(home / "data")
        command = [program, "-D", "data", "-p", self.ports["postgres"], "-h", HOST, "-k", "", "-N", 300]
        ready = _logged("ready to accept connections")
        return Daemon("postgres", self.folder, command, ready, options=options)

    @cached_property
    def s3(self) -> Daemon:
        credentials = [{"accessKey": "knowtree", "secretKey": self._password}]
        identity = {
            "name": "knowtree",
            "credentials": credentials,
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (data := self.folder / "s3").mkdir(exist_ok=True)
        command = [
            programs.find("weed"), "server", f"-dir={data}", f"-ip={HOST}", f"-ip.bind={HOST}",
            "-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=200",
            "-volume.preStopSeconds=0", "-s3", "-s3.port.iceberg=0",
            f"-s3.config={self._write('s3.json', json.dumps({'identities': [identity]}))}",
            *(f"-{name}={self.ports[name]}" for name in _WEED_PORTS),
        ]  # fmt: skip
        return Daemon("s3", self.folder, command, answers(f"{self.url('s3.port')}/healthz"))

    def wait_for_writes(self) -> None:
        """SeaweedFS answers at once, but holds all writes after its first until it has been up for 15 s."""
        session = boto3.Session("knowtree", self._password, region_name="us-east-1")
        s3 = session.client("s3", endpoint_url=self.url("s3.port"))
        with suppress(s3.exceptions.BucketAlreadyExists, s3.exceptions.BucketAlreadyOwnedByYou):
            s3.create_bucket(Bucket="knowtree")
        for _ in range(3):
            s3.put_object(Bucket="knowtree", Key="ready", Body=b"ready")

    def prometheus(self, targets: Mapping[str, Sequence[str]], seconds: int = 5) -> Daemon:
        config = {
            "global": {"scrape_interval": f"{seconds}s", "evaluation_interval": f"{seconds}s"},
            "rule_files": [str(RULES / name) for name in ("rules.yml", "alerts.yml")],
            "scrape_configs": [
                {"job_name": job, "static_configs": [{"targets": found}]} for job, found in targets.items()
            ],
        }
        command = [
            programs.find("prometheus"),
            f"--config.file={self._write('prometheus.yml', json.dumps(config))}",
            f"--storage.tsdb.path={self.folder / 'prometheus'}",
            f"--web.listen-address={HOST}:{self.ports['prometheus']}",
        ]
        return Daemon("prometheus", self.folder, command, answers(f"{self.url('prometheus')}/-/ready"))

    def erase(self) -> None:
        """Stop them first."""
        shutil.rmtree((self.folder / "postgres").resolve(), ignore_errors=True)
        shutil.rmtree(self.folder)

    def _postgres_home(self) -> tuple[Path, dict[str, Any]]:
        home = self.folder / "postgres"
        if os.geteuid() != 0:
            home.mkdir(exist_ok=True)
            return home, {"cwd": home}
        # It refuses to run as root, and no other user can reach root's folders.
        user = pwd.getpwnam("nobody")
        if not home.is_symlink():
            home.symlink_to(tempfile.mkdtemp(prefix="knowtree-postgres-", dir="/var/tmp"))
            os.chown(home, user.pw_uid, user.pw_gid)
        home = home.resolve()
        return home, {"cwd": home, "user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def _write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name


def answers(url: str) -> Callable[[Daemon], bool]:
    def is_ready(_: Daemon) -> bool:
        try:
            return httpx.get(
                url, trust_env=False, verify=False
            ).is_success  # plain HTTP: load no certificates
        except httpx.HTTPError:
            return False

    return is_ready


def free_ports(count: int) -> list[int]:
    """Below those that the system hands to clients, so that a restarted service finds its own free."""
    found: list[int] = []
    for port in random.SystemRandom().sample(range(20_000, 32_000), 1000):
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        found.append(port)
        if len(found) == count:
            break
    return found


def _logged(words: str) -> Callable[[Daemon], bool]:
    return lambda daemon: words in daemon.log.read_text()
