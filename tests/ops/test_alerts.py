import re

import yaml

from infra import programs
from tests.ops.manifests import ROOT, output

FOLDER = ROOT / "infra/prometheus"


def test_every_alert_has_a_runbook_and_fires_only_when_it_should(needed):
    with needed():
        promtool = programs.find("promtool")
    output(promtool, "check", "config", FOLDER / "prometheus.yml")
    output(promtool, "test", "rules", FOLDER / "alerts.test.yml")

    alerts = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]
    tests = yaml.safe_load((FOLDER / "alerts.test.yml").read_text())["tests"]
    tried = {(one["alertname"], "exp_alerts" in one) for test in tests for one in test["alert_rule_test"]}
    assert tried == {(alert["alert"], fires) for alert in alerts for fires in (True, False)}
    headings = re.findall("^## (.*)", (ROOT / "docs/runbooks.md").read_text(), re.MULTILINE)
    assert [alert["annotations"]["runbook"] for alert in alerts] == [
        f"docs/runbooks.md#{one.lower()}" for one in headings
    ]
