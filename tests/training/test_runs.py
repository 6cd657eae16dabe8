"""A few real steps of each run. The language model is SmolLM2 cut down to one layer, for speed."""

import json
import re
from itertools import cycle
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from knowtree.evaluation.reviewers import WordReviewer
from knowtree.models import hub, pool
from knowtree.models.lineup import Models
from knowtree.shared.settings import Settings
from knowtree.training import adapters, data, runs
from knowtree.training.recipe import SHIPPED, Recipe
from knowtree.training.rewards import Rewards


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder, real = tmp_path_factory.mktemp("model"), Recipe.load("smollm2-135m")
    model = hub.load("AutoModelForCausalLM", real.base, num_hidden_layers=1)
    model.model.norm.weight.data /= 20  # or every sample would be the same
    model.save_pretrained(folder)
    hub.load("AutoTokenizer", real.base).save_pretrained(folder)
    text = (SHIPPED / "smollm2-135m.toml").read_text().replace(real.base, str(folder))
    for name, value in {"reply_tokens": 6, "generations": 2, "chunks_per_step": 1, "batch": 1}.items():
        text = re.sub(rf"(?m)^{name} = \d+", f"{name} = {value}", text)
    (folder / "recipe.toml").write_text(text)
    return folder / "recipe.toml"


@pytest.fixture
def dataset(labelled, tmp_path):
    (tmp_path / "data").mkdir()
    data.build(tmp_path / "data", labelled, [], embedder=None)
    return tmp_path / "data"


def trained(run, *arguments):
    status, printed, error = run("train", *arguments, "--steps", 2, "--json")
    assert status == 0, error
    return json.loads(printed)


def adapter(folder):
    return load_file(folder / "adapter_model.safetensors")


def test_sft_then_grpo_make_adapters_that_the_pool_takes(run, recipe, dataset, tmp_path, monkeypatch):
    common = ["--recipe", recipe, "--scored", 2, "-o"]
    record = trained(run, "sft", "extract", dataset, *common, tmp_path / "sft")
    assert any(tensor.any() for name, tensor in adapter(tmp_path / "sft").items() if "lora_B" in name)
    assert record["scores"]["before"]["invalid JSON"] == 1 == -record["scores"]["before"]["reward"]

    # One layer writes no JSON, so every reply would earn -1 and nothing would move.
    earned = cycle([Rewards(1, 1, 1), None])
    monkeypatch.setattr(adapters, "rewards", lambda *_: next(earned))
    record = trained(run, "grpo", dataset, "--adapter", tmp_path / "sft", *common, tmp_path / "grpo")
    before, after = adapter(tmp_path / "sft"), adapter(tmp_path / "grpo")
    assert before.keys() == after.keys() and any(not before[name].equal(after[name]) for name in before)
    assert list(record["data"]) == ["data/extract.jsonl", "sft/adapter_model.safetensors"]
    assert "--enable-lora" in pool.arguments("base", {"extract": tmp_path / "grpo"})
    assert not (tmp_path / "grpo" / runs.CHECKPOINTS).exists()


def test_the_judge_learns_each_pair_in_both_orders(run, recipe, dataset, tmp_path):
    record = trained(run, "sft", "judge", dataset, "--recipe", recipe, "-o", tmp_path / "judge")
    assert record["counts"]["examples"] + record["counts"]["scored"] == 2 * 24
    assert "accuracy" in record["scores"]["after"]


def test_the_loss_is_a_mean_over_the_replies_tokens(recipe, dataset, tmp_path, monkeypatch):
    """Not a mean of each example's mean, and with nothing of the prompt in it."""
    seen = SimpleNamespace()

    def look(trainer):
        short, long = (dict(trainer.train_dataset[n]) for n in (0, 1))
        short["labels"] = [-100] * (len(short["labels"]) - 3) + short["labels"][-3:]
        batches = [trainer.data_collator([row]) for row in (short, long)]
        batches, count = trainer.get_batch_samples(iter(batches), 2, "cpu")
        seen.reply = trainer.processing_class.decode([token for token in long["labels"] if token >= 0])
        with torch.no_grad():
            means = [trainer.model(**batch).loss for batch in batches]
            seen.expected = (3 * means[0] + (count - 3) * means[1]) / count
            seen.loss = sum(
                trainer.compute_loss(trainer.model, one, num_items_in_batch=count) for one in batches
            )

    monkeypatch.setattr(runs, "train", look)
    (tmp_path / "out").mkdir()
    adapters.Run(dataset, tmp_path / "out", Recipe.load(str(recipe)), WordReviewer(), scored=0).sft("extract")
    assert float(seen.loss) == pytest.approx(float(seen.expected), rel=0.01)
    assert seen.reply.startswith('{"topics":[')


def test_the_gemma_recipe_adapts_every_text_layer_and_no_other():
    from peft import LoraConfig, get_peft_model
    from transformers import Gemma3Config, Gemma3ForConditionalGeneration

    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
    with torch.device("meta"):
        model = Gemma3ForConditionalGeneration(Gemma3Config(text_config=small, vision_config=small))
        adapted = get_peft_model(model, LoraConfig(target_modules=Recipe.load("gemma-3-27b").lora.targets))
    names = adapted.base_model.targeted_module_names
    assert len(names) == 2 * 7 and all("language_model" in name for name in names)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("base = 1\n", "base: Input should be"), ("base =", "Invalid value"), (None, "gemma-3-27b")],
)
def test_a_bad_recipe_is_refused_with_its_cause(run, write, tmp_path, text, cause):
    recipe = write("own.toml", text) if text else "huge"
    status, _, error = run("train", "sft", "extract", tmp_path, "--recipe", recipe, "-o", tmp_path / "out")
    assert status > 0 and cause in error


@pytest.mark.parametrize(("part", "role"), [("picker", "extract"), ("judge", "judge")])
def test_a_built_in_part_is_trained_and_takes_the_shipped_ones_place(run, labelled, tmp_path, part, role):
    files = labelled if part == "judge" else labelled[:1]
    assert trained(run, "builtin", part, *files, "-o", tmp_path / "own")["counts"]["steps"] == 2
    own, shipped = (
        Models(Settings.load(model="builtin", builtin_cards="questions", builtin_weights=folder))
        for folder in (tmp_path / "own", None)
    )
    assert own.identity(role) != shipped.identity(role)
    ours, theirs = (load_file(models._weights(part) / "weights.safetensors") for models in (own, shipped))
    assert {name: one.shape for name, one in ours.items()} == {
        name: one.shape for name, one in theirs.items()
    }


def test_the_writer_learns_only_from_questions_that_keep_to_their_sentence(
    run, labelled, tmp_path, monkeypatch
):
    monkeypatch.setenv("KNOWTREE_WRITER", "google/flan-t5-small")
    counts = trained(run, "builtin", "writer", labelled[0], "-o", tmp_path)["counts"]
    assert counts["examples"] + counts["kept aside"] == 2 * 30  # not "how fast", nor "he"
    assert any(tensor.any() for name, tensor in adapter(tmp_path / "writer").items() if "lora_B" in name)
