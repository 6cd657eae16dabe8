"""Every overlay on a real kube-apiserver with KEDA's resources: `make test-k8s KEDA=folder`. No pod runs."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from infra import programs
from infra.daemon import Daemon
from infra.services import HOST, free_ports
from tests.ops import manifests
from tests.ops.manifests import ROOT, output
from tests.ops.test_manifests import TRIGGER_KEYS

KEDA = Path(os.environ["KEDA"])


@pytest.fixture
def kubectl(tmp_path):
    clients, peers, secure = (f"{HOST}:{port}" for port in free_ports(3))
    token = secrets.token_hex(16)
    (tmp_path / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    output("openssl", "genrsa", "-out", tmp_path / "key.pem", 2048)
    etcd = [programs.find("etcd"), "--data-dir=etcd", f"--initial-cluster=default=http://{peers}"]
    etcd += [f"--{name}-client-urls=http://{clients}" for name in ("listen", "advertise")]
    etcd += [f"--{name}-peer-urls=http://{peers}" for name in ("listen", "initial-advertise")]
    server = f"""--etcd-servers=http://{clients} --bind-address={HOST} --advertise-address={HOST}
        --secure-port={secure.split(":")[1]} --endpoint-reconciler-type=none
        --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC
        --service-account-key-file=key.pem --service-account-signing-key-file=key.pem
        --service-account-issuer=https://{secure} --service-cluster-ip-range=10.0.0.0/24""".split()
    client = [
        programs.find("kubectl"),
        "--kubeconfig",
        os.devnull,
        "--cache-dir",
        tmp_path,
        "--warnings-as-errors",
    ]
    client += [
        "--server",
        f"https://{secure}",
        "--token",
        token,
        "--certificate-authority",
        tmp_path / "certs/apiserver.crt",
    ]

    def kubectl(*arguments, given=()):
        command = list(map(str, [*client, *arguments]))
        return subprocess.run(command, input=yaml.safe_dump_all(given), capture_output=True, text=True)

    def is_ready(_):
        return kubectl("get", "--raw", "/readyz").stdout == "ok"

    with ExitStack() as stack:
        for daemon in (
            Daemon("etcd", tmp_path, etcd, options={"cwd": tmp_path}),
            Daemon(
                "apiserver",
                tmp_path,
                [programs.find("kube-apiserver"), *server],
                is_ready,
                options={"cwd": tmp_path},
            ),
        ):
            stack.callback(daemon.kill)
            daemon.start().wait(120)
        for file in KEDA.glob("keda.sh_*.yaml"):
            assert kubectl("apply", "--server-side", "-f", file).returncode == 0
        assert kubectl("wait", "--for=condition=Established", "crd", "--all").returncode == 0
        yield kubectl


@pytest.mark.parametrize("name", manifests.OVERLAYS)
def test_an_overlay_applies_with_no_warning_and_an_unsafe_pod_does_not(name, kubectl):
    overlay = manifests.overlay(name)
    for _ in range(2):
        done = kubectl("apply", "-k", ROOT / "k8s/overlays" / name)
        assert (done.returncode, done.stderr) == (0, "")
    assert kubectl("create", "-f", "-", given=overlay.secrets).returncode == 0
    made = kubectl("get", "scaledobjects", "--namespace", "knowtree", "--output", "name").stdout.split()
    assert len(made) == len(overlay.all("ScaledObject")) >= 6

    unsafe = json.loads(json.dumps(overlay.get("Deployment", "api")))
    del unsafe["spec"]["template"]["spec"]["containers"][0]["securityContext"]
    done = kubectl("apply", "-f", "-", given=[unsafe])
    assert (done.returncode, "PodSecurity" in done.stderr) == (1, True)


def test_keda_knows_every_key_of_a_trigger():
    scalers = {
        one["type"]: one["parameters"]
        for one in json.loads((KEDA / "scalers-schema.json").read_text())["scalers"]
    }

    def readable(kind, source):
        return {one["name"] for one in scalers[kind] if one.get(f"{source}VariableReadable")}

    assert all(keys <= readable(kind, "metadata") for kind, keys in TRIGGER_KEYS.items())
    (authentication,) = manifests.overlay("production").all("TriggerAuthentication")
    given = {one["parameter"] for one in authentication["spec"]["secretTargetRef"]}
    assert given <= readable("postgresql", "triggerAuthentication")
