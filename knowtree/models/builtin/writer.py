"""English questions, written by flan-t5-base with a trained adapter."""

from collections.abc import Sequence
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

from knowtree.models import compact, hub
from knowtree.models.builtin import weights

SCALE = 2  # the adapter's alpha over its rank
BATCH, MAX_TOKENS = 12, 48


def prompt(title: str, sentence: str, answer: str, *, full: bool = True) -> str:
    """A full question keeps most of its sentence. Shorter ones serve only as more to learn from."""
    return f"{title}: {sentence} Answer: {answer} {'Full' if full else 'Short'} question:"


class Writer:
    """Safe to share between threads."""

    def __init__(self, base: str, folder: Path) -> None:
        self._base = base
        self._adapter, self._lock = folder / "adapter_model.safetensors", Lock()

    def questions(self, prompts: Sequence[str]) -> list[str]:
        if not prompts:
            return []
        with self._lock:
            tokenizer, model = self._model
            inputs = tokenizer(list(prompts), truncation=True, max_length=256)["input_ids"]
            results = model.translate_batch(
                list(map(tokenizer.convert_ids_to_tokens, inputs)),
                max_batch_size=BATCH,
                beam_size=1,
                max_decoding_length=MAX_TOKENS,
            )
            written = (tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results)
            return [tokenizer.decode(ids, skip_special_tokens=True) for ids in written]

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import torch

        adapter = weights.tensors(self._adapter)
        label = f"writer-{sha256(self._adapter.read_bytes() + self._base.encode()).hexdigest()[:16]}"
        folder = compact.converted(label, "AutoModelForSeq2SeqLM", self._base, partial(_merge, adapter))
        return hub.load("AutoTokenizer", self._base), compact.translator(folder, torch.get_num_threads())


def _merge(adapter: dict[str, Any], model: Any) -> None:
    """The adapter is added into the base's weights, so that serving needs no training library."""
    for name, down in adapter.items():
        if name.endswith(".lora_A.weight"):
            layer = model.get_submodule(name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
            layer.weight += SCALE * adapter[name.replace("lora_A", "lora_B")] @ down
