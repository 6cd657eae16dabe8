"""The real default embedder."""

import subprocess
import sys

import pytest

from knowtree.models import compact
from knowtree.models.embedder import Embedder
from knowtree.shared.errors import ModelUnavailable
from knowtree.shared.settings import EMBEDDER

TEXTS = [
    "The relief valve KX-7 opens at 4 bar. ",
    "光合作用把光能转化为化学能。",
    "a long text " * 200,
    "gluten",
]


def test_in_8_bits_it_agrees_with_a_gpu_s_vectors_and_those_of_earlier_releases(monkeypatch):
    small = Embedder(EMBEDDER).embed(TEXTS)
    monkeypatch.setattr(compact, "has_gpu", lambda: True)
    assert 0.995 < (Embedder(EMBEDDER).embed(TEXTS) * small).sum(axis=1).min() < 0.9999


def test_a_text_s_vector_does_not_depend_on_the_texts_beside_it():
    embedder = Embedder(EMBEDDER)
    together = embedder.embed([*TEXTS, TEXTS[0]])
    for text, vector in zip([*TEXTS, TEXTS[0]], together, strict=True):
        assert embedder.embed([text])[0] @ vector > 0.9995


def test_once_converted_it_needs_no_torch():
    Embedder(EMBEDDER).embed(["first"])
    code = f"from knowtree.models.embedder import *; Embedder({EMBEDDER!r}).embed(['a']); import sys"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)


def test_a_cache_that_cannot_be_written_or_is_damaged_is_named(monkeypatch, write):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("file", "")))
    with pytest.raises(ModelUnavailable, match=r"cannot be kept in .*file"):
        compact.converted("any", "AutoModel", EMBEDDER)
    with pytest.raises(ModelUnavailable, match="is damaged; delete it"):
        compact.translator(write("writer/model.bin", "cut").parent, 1)
