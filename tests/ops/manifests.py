"""The overlays and the Compose file, as their own tools build them."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from infra import programs

ROOT = Path(__file__).parent.parent.parent
OVERLAYS = sorted(path.name for path in (ROOT / "k8s/overlays").iterdir())
WORKLOADS = ("Deployment", "StatefulSet", "Job")


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@dataclass
class Overlay:
    objects: list
    secrets: list
    """As its operator is told to make them."""

    def all(self, *kinds):
        return [one for one in self.objects + self.secrets if one["kind"] in kinds]

    def get(self, kind, name):
        found = [one for one in self.all(kind) if one["metadata"]["name"] == name]
        assert found, f"there is no {kind} called {name}"
        return found[0]

    def values(self, kind, name):
        one = self.get(kind, name)
        return one.get("data") or one["stringData"]

    def pods(self, selector=None):
        pods = [one["spec"]["template"] for one in self.all(*WORKLOADS)]
        return [pod for pod in pods if selects(selector or {}, pod["metadata"]["labels"])]

    def environment(self, container):
        """It fails on a reference to something that is not there."""
        found = {}
        for source in container.get("envFrom", ()):
            ((field, reference),) = source.items()
            found |= self.values("Secret" if field == "secretRef" else "ConfigMap", reference["name"])
        for variable in container.get("env", ()):
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            found[variable["name"]] = (
                self.values("Secret", secret["name"])[secret["key"]] if secret else variable["value"]
            )
        return found


def containers(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def selects(selector, labels):
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(one["key"]) in one["values"] for one in selector.get("matchExpressions", ())
    )


@cache
def overlay(name):
    folder = ROOT / "k8s/overlays" / name
    script = folder / "secrets.sh"
    secrets = output("sh", script) if script.exists() else (folder / "secrets.example.yaml").read_text()
    built = output(programs.find("kustomize"), "build", folder)
    return Overlay(list(yaml.safe_load_all(built)), list(yaml.safe_load_all(secrets)))


@cache
def compose():
    passwords = {f"{name}_PASSWORD": "secret" for name in ("DATABASE", "MONITOR", "REDIS", "S3", "GRAFANA")}
    command = (
        programs.find("docker-compose"),
        "-f",
        ROOT / "infra/compose.yaml",
        "--profile",
        "gpu",
        "config",
    )
    return json.loads(output(*command, "--format", "json", env=os.environ | passwords))["services"]
