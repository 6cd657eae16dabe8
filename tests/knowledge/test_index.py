from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knowtree.documents import passages
from knowtree.knowledge.index import Index, Masked, Segment, packed
from knowtree.knowledge.keywords import Field, hashed, keywords, runs, tokens, weighted_keywords
from knowtree.shared.types import Sentence

ENTRIES = st.lists(
    st.tuples(st.lists(st.integers(0, 9)).map(Counter), st.integers(1, 3), st.booleans()), min_size=1
)


@given(st.lists(ENTRIES, min_size=1, max_size=6))
def test_however_an_index_grew_it_finds_exactly_its_visible_rows(parts):
    chance, index, vectors = np.random.default_rng(0), Index(), []
    for part in parts:
        own = [chance.normal(size=(windows, 4)).astype("f") for _, windows, _ in part]
        index = index.extended(
            Segment.of([packed(c) for c, _, _ in part], np.concatenate(own), [len(v) for v in own])
        )
        vectors += own
    entries = [entry for part in parts for entry in part]
    masked = Masked(index, np.array([visible for *_, visible in entries]))
    found = {(key, *pair) for key, hits in masked.find(range(12)).items() for pair in zip(*hits, strict=True)}
    assert found == {
        (key, row, count)
        for row, (counts, _, seen) in enumerate(entries)
        if seen
        for key, count in counts.items()
    }
    query = chance.normal(size=4).astype("f")
    expected = [(own @ query).max() if seen else -1 for own, (*_, seen) in zip(vectors, entries, strict=True)]
    assert np.allclose(masked.cosines(query), expected, atol=1e-5)
    assert np.array_equal(masked.vectors(np.arange(len(entries))), [own[0] for own in vectors])


@given(st.text())
def test_any_text_finds_itself(text):
    assert weighted_keywords(text).keys() <= set(keywords(text))
    words = tokens(text)
    assert all(
        key == hashed(Field.NAME, *words[start:end]) for key, start, end in runs(Field.NAME, words, range(3))
    )


@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FA5), min_size=2))
def test_every_two_character_word_of_a_chinese_text_is_indexed(text):
    assert {text[n : n + 2] for n in range(len(text) - 1)} <= set(keywords(text))


SENTENCES = st.builds(
    Sentence,
    st.integers(0, 200).map("word ".__mul__),
    headings=st.sampled_from([(), ("A",)]),
    opens=st.booleans(),
)


@given(st.lists(SENTENCES, min_size=1, max_size=40))
def test_passages_hold_every_sentence_once_and_cross_no_heading(sentences):
    cut = list(passages.cut(sentences))
    assert [n for windows in cut for window in windows for n in window] == list(range(len(sentences)))
    for windows in cut:
        assert len(windows) <= passages.MAX_WINDOWS
        assert len({sentences[n].headings for window in windows for n in window}) == 1
        assert all(
            sum(len(sentences[n].text) // 5 for n in window[1:-1]) <= passages.WINDOW_TOKENS
            for window in windows
        )
