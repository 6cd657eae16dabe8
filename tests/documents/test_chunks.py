from hypothesis import given
from hypothesis import strategies as st

from knowtree.documents.chunking import MAX_TOKENS, cut
from knowtree.documents.parsed import Parsed
from knowtree.documents.sentences import split
from knowtree.shared.text import count_tokens
from tests.samples import article

PIECES = [
    "word ",
    "Dr. Smith ",
    "句子",
    "。",
    ". ",
    "! ",
    "*stress* ",
    "$a. B$ ",
    "`x. Y` ",
    "3.14 ",
    "\nthen ",
    "\n\nNext ",
]


def sentences(markdown):
    return split(Parsed(markdown), "file")[1]


def squeezed(text):
    return "".join(text.split())


def test_sentences_end_only_where_a_reader_would_end_them():
    text = "Dr. Li of St. Mary's set $x = 0. Y$ to 0.4 MPa, i.e. low. **It held.** See `a. B`.\n"
    text += "他说：“好。”然后\n走了。"
    assert [s.text for s in sentences(text)] == [
        "Dr. Li of St. Mary's set $x = 0. Y$ to 0.4 MPa, i.e. low.",
        "**It held.**",
        "See `a. B`.",
        "他说：“好。”",
        "然后走了。",
    ]


def test_a_formula_finishes_the_sentence_that_leads_to_it():
    found = sentences("The loss is:\n\n$$\nl = a\n- b\n$$\n:eqlabel:`loss`\n\nDone.\n\n$$c$$\n")
    assert [(s.text, s.kind) for s in found] == [
        ("The loss is: $$ l = a - b $$", "prose"),
        ("Done.", "prose"),
        ("$$c$$", "formula"),
    ]


def test_listings_exercises_and_notices_are_kept_but_not_citable():
    text = "# T\n\nFact one.\n\n<!-- Hidden. -->\n```\ncode()\n```\n\n© 2020 Acme\n\n"
    text += "## Exercises\n\n### Hard\n\nProve it.\n\n## More\n\nFact two."
    found = sentences(text)
    assert [s.text for s in found if s.citable] == ["Fact one.", "Fact two."]
    assert len(found) == 5


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_sentences_hold_all_of_the_prose_in_order(pieces):
    text = "Start " + "".join(pieces)
    assert squeezed("".join(s.text for s in sentences(text))) == squeezed(text)


@given(
    st.lists(
        st.tuples(st.sampled_from([*PIECES, "\n\n## Head\n\nText ", "字", "x"]), st.integers(1, 400)),
        max_size=8,
    )
)
def test_chunks_fit_and_neither_overlap_nor_lose_a_sentence(runs):
    found = sentences("Start " + "".join(piece * times for piece, times in runs) + "字" * 5000)
    chunks = cut(found)
    assert [s for chunk in chunks for s in chunk.sentences] == found
    assert all(sum(count_tokens(s.text) for s in chunk.sentences) <= MAX_TOKENS for chunk in chunks)


def test_chunks_are_cut_at_headings():
    chunks = cut(sentences(article(1, sections=6)))
    assert [{s.headings for s in chunk.sentences} for chunk in chunks] == [{(f"Part {c}",)} for c in "ABCDEF"]


def test_without_headings_a_chunk_ends_where_the_subject_changes():
    pumps = "".join(
        f"The pump impeller moves water through casing number {n} at speed.\n\n" for n in range(90)
    )
    bread = "".join(
        f"A sourdough loaf rises slowly during fermentation hour {n} at home.\n\n" for n in range(70)
    )
    assert [chunk.sentences[0].text[:8] for chunk in cut(sentences(pumps + bread))] == [
        "The pump",
        "A sourdo",
    ]


@given(st.integers(1, 70))
def test_an_inserted_paragraph_disturbs_few_chunks(place):
    paragraphs = article(2, sections=1, paragraphs=70).split("\n\n")
    before = set(cut(sentences("\n\n".join(paragraphs))))
    paragraphs.insert(place + 1, "A new paragraph says something else entirely.")
    assert len(before) >= 8
    assert len(set(cut(sentences("\n\n".join(paragraphs)))) - before) <= 3


def test_a_chinese_full_stop_ends_its_sentence_before_a_digit_too():
    expected = ["灵柩安置了10年。", "1949年，灵柩再次西迁。"]
    assert [sentence.text for sentence in split(Parsed("".join(expected)), "T")[1]] == expected
