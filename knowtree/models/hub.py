"""Load a public model. That takes seconds, so it happens on first use."""

import os
from typing import Any, Literal

from knowtree.shared.errors import ModelUnavailable
from knowtree.shared.text import shorten, unwrap

Kind = Literal[
    "SentenceTransformer",
    "CrossEncoder",
    "AutoTokenizer",
    "AutoModel",
    "AutoModelForQuestionAnswering",
    "AutoModelForSequenceClassification",
    "AutoModelForSeq2SeqLM",
    "AutoModelForCausalLM",
]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # idle threads that spin starve a second process


def load(kind: Kind, name: str, **options: Any) -> Any:
    """`name` is a model on the Hugging Face hub, or a folder."""
    import transformers
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    if kind.startswith("Auto"):
        make = getattr(transformers, kind).from_pretrained
    else:
        import sentence_transformers

        make = getattr(sentence_transformers, kind)
    failure = None
    for cached in (True, False):  # once the model is here, nothing touches the network
        try:
            return _whole(make(name, local_files_only=cached, **options), kind)
        except Exception as error:  # the hub, the file system and torch each raise their own kinds
            failure = error
    raise ModelUnavailable(
        f"the model {name} cannot be loaded; its first use downloads it from huggingface.co"
        f" ({shorten(unwrap(str(failure)), 200)})"
    ) from failure


def _whole(loaded: Any, kind: Kind) -> Any:
    """Where only the weights are cached, transformers silently makes a tokenizer with no words."""
    tokenizer = loaded if kind == "AutoTokenizer" else getattr(loaded, "tokenizer", None)
    if tokenizer is not None and len(tokenizer) < len(getattr(tokenizer, "added_tokens_decoder", ())) + 10:
        raise OSError("its tokenizer's files are missing")
    return loaded
