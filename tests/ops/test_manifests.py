"""What an API server would let through: references to what is not there, and figures that disagree."""

import os
import re
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest
import typer
import yaml

from knowtree.cli.app import app
from knowtree.library import doctor
from knowtree.models.pool import BASE
from knowtree.shared.reports import Stage
from knowtree.shared.settings import BUILTIN, Settings
from tests.ops import manifests
from tests.ops.manifests import ROOT, containers, selects

# KEDA ignores a key that it does not know. `make test-k8s` holds these against its own schema.
TRIGGER_KEYS = {"postgresql": {"query", "targetQueryValue"}}


@pytest.fixture(params=manifests.OVERLAYS)
def overlay(request, needed):
    with needed():
        return manifests.overlay(request.param)


def parsed(arguments):
    """The command's parameters, as the command line reads them."""
    command, arguments = typer.main.get_command(app), list(arguments)
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    return command.make_context("knowtree", arguments).params


def settings_of(environment):
    with mock.patch.dict(os.environ, environment, clear=True):
        assert [one for one in doctor.settings_findings() if not one.ok] == []
        return Settings.load()


def ours(overlay):
    for pod in overlay.pods():
        yield from ((pod, one) for one in containers(pod) if one["image"].startswith("knowtree:"))


def main_of(overlay, name):
    return overlay.get("Deployment", name)["spec"]["template"]["spec"]["containers"][0]


def test_every_reference_leads_somewhere(overlay):
    for pod in overlay.pods():
        volumes = {one["name"]: one for one in pod["spec"]["volumes"]} | {"data": {}}  # a claim's
        for container in containers(pod):
            used = re.findall(r"\$\((\w+)\)", " ".join(container.get("args", ())))
            assert set(used) <= overlay.environment(container).keys()
            for mount in container["volumeMounts"]:
                if source := volumes[mount["name"]].get("configMap"):
                    assert mount.get("subPath") in {None, *overlay.values("ConfigMap", source["name"])}
            ports = {port["name"] for port in container.get("ports", ())}
            probes = (probe for name, probe in container.items() if name.endswith("Probe"))
            assert {
                how["port"] for one in probes if (how := one.get("httpGet") or one.get("tcpSocket"))
            } <= ports
    for service in overlay.all("Service"):
        (port,), pods = service["spec"]["ports"], overlay.pods({"matchLabels": service["spec"]["selector"]})
        opened = {
            tuple(one["containerPort"] for one in pod["spec"]["containers"][0]["ports"]) for pod in pods
        }
        assert opened == {(port["port"],)}
    for one in overlay.all("PodDisruptionBudget", "NetworkPolicy"):
        assert overlay.pods(one["spec"].get("selector") or one["spec"]["podSelector"])


def test_every_command_and_setting_exists_and_every_queue_has_a_worker(overlay):
    served = []
    for _, container in ours(overlay):
        settings_of(overlay.environment(container)).require_fleet()
        given = parsed(container["args"])
        port = given.get("port") or given.get("metrics_port")
        assert [one["containerPort"] for one in container.get("ports", ())] == [port] * bool(port)
        assert given.get("host", "0.0.0.0") == "0.0.0.0"
        served += () if given.get("express") else given.get("queues", ())
    assert sorted(served) == sorted([*Stage, "sweep"])


def test_each_scaler_asks_for_a_replica_for_as_many_jobs_as_one_runs(overlay):
    for scaled in (one["spec"] for one in overlay.all("ScaledObject")):
        name, (trigger,) = scaled["scaleTargetRef"]["name"], scaled["triggers"]
        assert trigger["metadata"].keys() == TRIGGER_KEYS[trigger["type"]]
        for secret in overlay.get("TriggerAuthentication", trigger["authenticationRef"]["name"])["spec"][
            "secretTargetRef"
        ]:
            assert overlay.values("Secret", secret["name"])[secret["key"]].startswith(
                "postgresql://knowtree_monitor:"
            )
        assert (scaled["minReplicaCount"], "replicas" in overlay.get("Deployment", name)["spec"]) == (
            0,
            False,
        )
        main, target = main_of(overlay, name), int(trigger["metadata"]["targetQueryValue"])
        if name == "pool":
            assert f"--max-num-seqs={target}" in main["args"]
            continue
        given, settings = parsed(main["args"]), settings_of(overlay.environment(main))
        (queue,) = given["queues"]
        calls = queue in ("extract", "judge") and settings.model_for(queue) != BUILTIN
        assert target == (settings.model_concurrency if calls else given["processes"])
        assert trigger["metadata"]["query"].endswith(f"queue = '{queue}'")


def test_a_worker_has_time_to_finish_its_job(overlay):
    for pod in overlay.pods({"matchLabels": {"app": "worker"}}):
        settings = settings_of(overlay.environment(pod["spec"]["containers"][0]))
        assert pod["spec"]["terminationGracePeriodSeconds"] > max(
            settings.job_timeout, settings.model_timeout
        )


def test_the_pool_loads_every_model_that_is_named(overlay):
    settings = settings_of(overlay.environment(main_of(overlay, "api")))
    loaded = {BUILTIN}
    for pod in overlay.pods({"matchLabels": {"app": "pool"}}):
        loaded |= {BASE, *overlay.environment(containers(pod)[0])["KNOWTREE_ADAPTERS"].split()}
    assert {name for role in ("extract", "judge", "answer") for name in settings.models_for(role)} <= loaded


def test_the_network_lets_through_what_is_used_and_no_more(overlay):
    def is_open(source, target, port):
        return any(
            selects(policy["podSelector"], {"app": target})
            and any(
                "podSelector" in peer and selects(peer["podSelector"], {"app": source})
                for peer in rule["from"]
            )
            and {"port": port} in rule["ports"]
            for policy in (one["spec"] for one in overlay.all("NetworkPolicy"))
            for rule in policy.get("ingress", ())
        )

    services = {one["metadata"]["name"]: one["spec"]["selector"]["app"] for one in overlay.all("Service")}
    used = [("grafana", "prometheus", 9090)]
    for pod, container in ours(overlay):
        source = pod["metadata"]["labels"]["app"]
        addresses = [
            urlsplit(value) for name, value in overlay.environment(container).items() if name.endswith("_URL")
        ]
        used += [(source, one.hostname, one.port) for one in addresses if one.hostname in services]
    for job in yaml.safe_load((ROOT / "infra/prometheus/prometheus.yml").read_text())["scrape_configs"]:
        (found,) = job["dns_sd_configs"]
        if job["job_name"] != "pool" or "pool" in services:
            used.append(("prometheus", found["names"][0], found["port"]))
    shut = {(source, name) for source, name, port in used if not is_open(source, services[name], port)}
    assert shut <= {("migrate", "pool")}  # which is told of it, and never calls it
    assert not any(is_open("grafana", *target) for target in (("pool", 8000), ("api", 8470), ("redis", 6379)))


def test_the_ingress_keeps_the_probes_in(needed):
    with needed():
        (ingress,) = manifests.overlay("production").all("Ingress")
    paths = {path["path"]: path["pathType"] for path in ingress["spec"]["rules"][0]["http"]["paths"]}
    assert paths == {"/": "Exact", "/static": "Prefix", "/v1": "Prefix", "/openapi.json": "Exact"}


def test_compose_names_real_files_commands_and_settings_and_listens_on_loopback(needed):
    with needed():
        services = manifests.compose()
    served = []
    for service in services.values():
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        assert all(
            Path(one["source"]).exists() for one in service.get("volumes", ()) if one["type"] == "bind"
        )
        if service["image"].startswith("knowtree:"):
            assert Path(service["build"]["context"], service["build"]["dockerfile"]).exists()
            settings_of(service["environment"]).require_fleet()
            served += parsed(service["command"]).get("queues", ())
    assert sorted(served) == sorted(Stage)
    images = {
        one["image"]
        for name in manifests.OVERLAYS
        for pod in manifests.overlay(name).pods()
        for one in containers(pod)
    }
    assert {service["image"] for service in services.values()} == images
