"""English questions, written by flan-t5-base with a trained adapter."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from knowtree.models import hub
from knowtree.models.builtin import weights
from knowtree.shared.errors import ModelUnavailable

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
        """In 8 bits it is several times faster, and a quarter of the size. The first use converts it."""
        import ctranslate2
        import torch

        tokenizer, adapter = hub.load("AutoTokenizer", self._base), weights.tensors(self._adapter)
        cache = user_cache_path("knowtree", appauthor=False)
        folder = cache / f"writer-{sha256(self._adapter.read_bytes() + self._base.encode()).hexdigest()[:16]}"
        try:
            if not folder.is_dir():  # once it is, the cache may be read-only, as in a container
                cache.mkdir(parents=True, exist_ok=True)
                with FileLock(cache / "writer.lock"):
                    if not folder.is_dir():
                        _convert(self._base, adapter, tokenizer, folder)
            cores = torch.get_num_threads()  # two batches side by side are faster than one on both cores
            return tokenizer, ctranslate2.Translator(
                str(folder), inter_threads=min(2, cores), intra_threads=max(1, cores // 2)
            )
        except (OSError, RuntimeError) as error:
            raise ModelUnavailable(f"the question writer cannot be kept in {folder}: {error}") from error


def _convert(base: str, adapter: dict[str, Any], tokenizer: Any, folder: Path) -> None:
    """The adapter is added into the base's weights, so that serving needs no training library."""
    from ctranslate2.converters import TransformersConverter

    model = hub.load("AutoModelForSeq2SeqLM", base).requires_grad_(False)
    for name, down in adapter.items():
        if name.endswith(".lora_A.weight"):
            layer = model.get_submodule(name.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
            layer.weight += SCALE * adapter[name.replace("lora_A", "lora_B")] @ down
    with TemporaryDirectory(dir=folder.parent) as merged:
        model.save_pretrained(merged)
        tokenizer.save_pretrained(merged)
        del model
        Path(TransformersConverter(merged).convert(f"{merged}/converted", quantization="int8")).rename(folder)
