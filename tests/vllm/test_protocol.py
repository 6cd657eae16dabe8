"""The fleet against a real vLLM server with three adapters: `make test-vllm`.

The model is tiny and two adapters are random, so this checks the protocol and says nothing of quality.
"""

import json
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import snapshot_download
from prometheus_client.parser import text_string_to_metric_families
from safetensors.torch import save_file

from infra.daemon import Daemon
from infra.services import HOST, answers, free_ports
from knowtree import KnowledgeBase
from knowtree.answering.chat import ChatReasoner
from knowtree.answering.roles import Finding
from knowtree.models.chat import ChatClient
from knowtree.prompts.judging import pair_request
from knowtree.prompts.request import STRING, Request, object_of
from knowtree.shared.settings import Settings
from knowtree.shared.types import Node
from tests import rig
from tests.samples import deck

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "pool-key"
ON_A_CPU = {
    "DO_NOT_TRACK": "1", "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "VLLM_CPU_KVCACHE_SPACE": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind", "VLLM_HOST_IP": HOST,
}  # fmt: skip


def write_adapter(folder, config, rank):
    torch.manual_seed(rank)
    width, weights = config["hidden_size"], {}
    for layer in range(config["num_hidden_layers"]):
        name = f"base_model.model.model.layers.{layer}.self_attn.o_proj"
        weights[f"{name}.lora_A.weight"] = torch.randn(rank, width) / 10
        weights[f"{name}.lora_B.weight"] = torch.randn(width, rank) / 10
    folder.mkdir()
    save_file(weights, folder / "adapter_model.safetensors")
    settings = {"peft_type": "LORA", "r": rank, "lora_alpha": rank, "target_modules": ["o_proj"]}
    (folder / "adapter_config.json").write_text(json.dumps(settings))
    return f"--adapter={folder.name}={folder}"


def train_adapter(folder):
    """A few real steps teach it to call every pair `none`."""
    pairs = ({"a": f"Who built pump {n}?", "b": f"Where is valve {n}?", "label": "none"} for n in range(20))
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    for command in ("data pairs.jsonl -o data", "sft judge data --recipe smollm2-135m --scored 0 -o trained"):
        subprocess.run([sys.executable, "-m", "knowtree", "train", *command.split()], cwd=folder, check=True)
    return f"--adapter=trained={folder / 'trained'}"


@pytest.fixture(scope="module")
def pool_url(tmp_path_factory):
    folder, (port,) = tmp_path_factory.mktemp("pool"), free_ports(1)
    model = snapshot_download(BASE, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    config = json.loads(Path(model, "config.json").read_text())
    adapters = [write_adapter(folder / name, config, rank) for name, rank in (("extract", 8), ("judge", 4))]
    adapters.append(train_adapter(folder))
    command = [sys.executable, "-m", "knowtree", "pool", model, *adapters, "--port", port]
    command += ["--vllm", os.environ["VLLM_PROGRAM"], "--", "--dtype", "float32", "--enforce-eager"]
    command += ["--max-model-len", 2048, "--override-generation-config", '{"max_new_tokens": 120}']
    url = f"http://{HOST}:{port}"
    pool = Daemon("pool", folder, command, answers(f"{url}/health"), {**ON_A_CPU, "KNOWTREE_MODEL_KEY": KEY})
    try:
        pool.start().wait()
        yield url
    finally:
        pool.stop()


@pytest.fixture
def counted(pool_url, monkeypatch):
    """Points the settings at the pool, and reads the pool's own counters."""
    settings = {
        "MODEL_URL": f"{pool_url}/v1",
        "MODEL_KEY": KEY,
        "EXTRACT_MODEL": "extract",
        "JUDGE_MODEL": "judge",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"KNOWTREE_{name}", value)

    def counted(name):
        with rig.client(pool_url) as client:
            families = text_string_to_metric_families(client.get("/metrics").text)
        return sum(s.value for family in families for s in family.samples if s.name == f"vllm:{name}_total")

    return counted


def ask(model, salt):
    request = Request("Write about the sea. " * 60, "Begin.", object_of(text=STRING), 40)
    with closing(ChatClient(Settings.load())) as client:
        return client.complete(model, request, 0, salt).text


def test_a_name_selects_an_adapter(counted):
    replies = [ask(model, "aa") for model in ("base", "extract", "judge", "judge")]
    assert (len(set(replies)), replies[2]) == (3, replies[3])


def test_an_adapter_of_train_sft_gives_what_it_learned_with_no_grammar(pool_url):
    prompt = pair_request(Node("Who built pump 30?", ""), Node("Where is valve 30?", "")).text
    body = {"messages": [{"role": "user", "content": prompt}], "max_tokens": 12, "temperature": 0}
    with rig.client(pool_url, KEY) as client:
        replies = [
            client.post("/v1/chat/completions", json=body | {"model": name}).json()
            for name in ("base", "trained")
        ]
    learned = [reply["choices"][0]["message"]["content"] == '{"relation":"none"}' for reply in replies]
    assert learned == [False, True]


def test_a_salt_keeps_prefixes_apart(counted):
    hits = [counted("prefix_cache_hits")]
    for salt in ("b" * 64, "c" * 64, "b" * 64):
        ask("judge", salt)
        hits.append(counted("prefix_cache_hits"))
    assert hits[0] == hits[1] == hits[2] < hits[3]


def test_the_fleet_works_through_the_pool_and_counts_what_the_pool_counts(
    counted, fleet_settings, write, tmp_path
):
    before = [counted(name) for name in ("request_success", "prompt_tokens", "generation_tokens")]
    with rig.Rig(tmp_path / "fleet", fleet_settings) as fleet:
        fleet.worker()
        kb = fleet.kb(fleet.tenant("acme"))
        kb.add(write("a.md", "# Ovens\n\nThe loaf is baked at 230 degrees."))
        cards = deck(("Where is the red valve?", "By the door"), ("The red valve is where?", "By the door"))
        assert kb.import_cards(write("cards.jsonl", cards)).ok
        usage, outcomes = kb.usage(), fleet.sql("SELECT stage, outcome, count(*) FROM call GROUP BY 1, 2")
        assert (kb.status().jobs, kb.check()) == ({}, [])
    after = [counted(name) for name in ("request_success", "prompt_tokens", "generation_tokens")]
    assert [usage.model_calls, usage.prompt_tokens, usage.output_tokens] == [
        now - then for now, then in zip(after, before, strict=True)
    ]
    assert [(stage.stage, stage.model) for stage in usage.stages] == [
        ("extract", "extract"),
        ("judge", "judge"),
    ]
    assert "invalid" not in {outcome for _, outcome, _ in outcomes}  # the schema is enforced


def test_the_fleet_waits_for_an_adapter_that_is_not_loaded(
    counted, fleet_settings, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("KNOWTREE_EXTRACT_MODEL", "not-yet")
    with rig.Rig(tmp_path / "fleet", fleet_settings) as fleet:
        fleet.worker("parse extract", 1)
        fleet.kb(fleet.tenant("acme")).add(write("a.md", "The loaf is baked at 230 degrees."), wait=False)
        rig.eventually(lambda: len(fleet.logged(result="postponed", attempt=1)) > 1)
        assert "not-yet" in fleet.logged(result="postponed")[0]["error"]


def test_a_question_to_a_real_model_ends_with_an_honest_status(counted, quick_embedder, write):
    """The model is too small to be right. It shows that vLLM takes and enforces each stage's schema."""
    text = "The red valve is fed by pump P2. Pump P2 stands in the cellar."
    with KnowledgeBase(answer_model="base") as kb:
        kb.add(write("a.md", text), cards=False)
        answer = kb.ask("Where is the pump that feeds the red valve?")
        assert answer.steps[0].stage == "planner" and answer.steps[0].tokens > 0
        assert all(citation.quote in text for citation in answer.citations)
        assert "answered 4" not in (answer.reason or "")
    reasoner = ChatReasoner(lambda request, *_: request)
    one = SimpleNamespace(citation=SimpleNamespace(name="a", version=1), heading="", text=text)
    with closing(ChatClient(Settings.load())) as client:
        for request in (reasoner.verify("Where?", [one]), reasoner.synthesize("Where?", Finding([one]))):
            first = next(iter(request.schema["properties"]))
            assert f'"{first}"' in client.complete("base", replace(request, max_tokens=20), 0).text
