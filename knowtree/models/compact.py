"""Models in 8 bits, on CTranslate2. They are three times as fast as on torch, and a quarter of the size."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from knowtree.models import hub
from knowtree.shared.batches import batches
from knowtree.shared.errors import ModelUnavailable
from knowtree.shared.text import digest
from knowtree.shared.types import Vectors

if TYPE_CHECKING:
    from tokenizers import Tokenizer

BATCH = 8
MAX_TOKENS = 128


def converted(label: str, kind: hub.Kind, name: str, adapt: Callable[[Any], None] | None = None) -> Path:
    """The folder of a model and its tokenizer in the user's cache. The first use makes it."""
    folder = user_cache_path("knowtree", appauthor=False) / label
    try:
        if not folder.is_dir():  # once it is, the cache may be read-only, as in a container
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{label}.lock"):
                if not folder.is_dir():
                    _convert(kind, name, adapt, folder)
    except (OSError, RuntimeError) as error:
        raise ModelUnavailable(f"the model {name} cannot be kept in {folder}: {error}") from error
    return folder


def has_gpu() -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())


def mean_states(name: str, texts: Sequence[str]) -> Vectors:
    """Of each text's tokens, in an encoder's last layer."""
    ids = [encoded.ids for encoded in tokenizer(name).encode_batch_fast(list(texts))]
    means: dict[int, Vectors] = {}
    for batch in batches(sorted(range(len(ids)), key=lambda n: len(ids[n])), BATCH):
        states = np.array(_encoder(name).forward_batch([ids[n] for n in batch]).last_hidden_state)
        means |= {n: rows[: len(ids[n])].mean(0) for n, rows in zip(batch, states, strict=True)}
    return np.array([means[n] for n in range(len(ids))])


@cache
def tokenizer(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    found: Tokenizer = _opened(
        _folder(name), lambda folder: Tokenizer.from_file(str(folder / "tokenizer.json"))
    )
    found.no_padding()
    found.enable_truncation(MAX_TOKENS)
    return found


@cache
def _encoder(name: str) -> Any:
    import ctranslate2

    return _opened(_folder(name), lambda folder: ctranslate2.Encoder(str(folder)))


def translator(folder: Path, cores: int) -> Any:
    """Two batches side by side are faster than one on both cores."""
    import ctranslate2

    threads = {"inter_threads": min(2, cores), "intra_threads": max(1, cores // 2)}
    return _opened(folder, lambda folder: ctranslate2.Translator(str(folder), **threads))


def _opened(folder: Path, load: Callable[[Path], Any]) -> Any:
    try:
        return load(folder)
    except Exception as error:  # the tokenizer's library raises no narrower kind
        raise ModelUnavailable(f"{folder} is damaged; delete it, and it is made again ({error})") from error


def _folder(name: str) -> Path:
    return converted(f"encoder-{digest(name)[:16]}", "AutoModel", name)


def _convert(kind: hub.Kind, name: str, adapt: Callable[[Any], None] | None, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    model, words = hub.load(kind, name).requires_grad_(False), hub.load("AutoTokenizer", name)
    if adapt:
        adapt(model)
    with TemporaryDirectory(dir=folder.parent) as plain:
        model.save_pretrained(plain)
        words.save_pretrained(plain)
        del model, words
        converter = TransformersConverter(plain, copy_files=["tokenizer.json"])
        Path(converter.convert(f"{plain}/converted", quantization="int8")).rename(folder)
