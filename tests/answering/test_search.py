import pytest

from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from knowtree.shared.errors import NotFound, Unavailable, UsageError
from knowtree.shared.reports import Stage
from knowtree.workers.execute import run_next
from simulator import embedder
from tests.samples import MANUALS, article, deck
from tests.stores import on_both_databases, on_both_databases_and_over_http

pytestmark = pytest.mark.usefixtures("kb")


def names(found):
    return [hit.name for hit in found.results]


def text(found):
    return "\n".join(hit.text for hit in found.results)


@pytest.fixture
def padded(kb, write):
    """With enough other text for a word to be rare."""
    kb.add(write("other.md", article(1)), cards=False)
    return kb


@on_both_databases_and_over_http
def test_words_codes_and_two_character_chinese_words_match(padded, write):
    files = {
        "zh.md": "本合同由双方签订，付款期限三十天。",
        "stop.md": "该设备存在缺陷。",
        "pin.md": "GPIO34 drives the Li-Po charger at 37VDC.",
        "name.md": "Pál Gábor directed it.",
    }
    padded.add(*(write(name, content) for name, content in files.items()), cards=False)
    wanted = {"合同": "zh.md", "期限": "zh.md", "存在": "stop.md", "ＧＰＩＯ 34": "pin.md", "lipo": "pin.md"}
    for query, name in (wanted | {"pal gabor": "name.md", "directing": "name.md"}).items():
        assert names(padded.search(query, 1)) == [name], query


def test_a_passage_that_shares_no_word_with_the_query_is_reached_by_a_name(padded, write):
    film = write("film.md", "# Winter Harbour\n\nWinter Harbour is a 1961 film directed by Odile Marchetti.")
    maker = write("maker.md", "# Odile Marchetti\n\nOdile Marchetti (1920–1999) grew up in Trieste.")
    decoy = write("decoy.md", "# Tomas Reyes\n\nTomas Reyes (1931–2004) grew up in Lima.")
    padded.add(film, decoy, maker, cards=False)
    found = padded.search("Which town raised the director of Winter Harbour?", 2)
    assert (names(found), found.results[1].via) == (["film.md", "maker.md"], "Odile Marchetti")


@on_both_databases_and_over_http
def test_only_the_shown_version_is_searched_unless_another_is_named(kb):
    def limits(**scope):
        return {limit for limit in ("0.4", "0.5") if limit in text(kb.search("supply pressure", 20, **scope))}

    for version in ("v1", "v2"):
        kb.add(MANUALS / version / "cv-200.md", name="cv-200.md", cards=False)
    assert (limits(), limits(document="cv-200.md", version=1), limits(version=1)) == (
        {"0.5"},
        {"0.4"},
        {"0.4"},
    )
    kb.rollback("cv-200.md")
    assert (limits(), limits(version=2)) == ({"0.4"}, {"0.5"})
    with pytest.raises(NotFound, match="has no version 3"):
        limits(version=3)
    kb.remove("cv-200.md")
    assert limits() == set()
    kb.restore("cv-200.md")
    assert limits() == {"0.4"}


def test_what_is_filtered_out_takes_no_place_and_moves_no_score(kb, write):
    kb.add(write("a.md", "The valve leaks.\n\n# More\n\nThe pump is blue."), cards=False)
    alone = kb.search("valve leaks", 2)
    crowd = "\n\n".join(f"## Case {n}\n\nThe valve leaks, and the valve leaks again." for n in range(200))
    kb.add(write("crowd.md", crowd), cards=False)
    with KnowledgeBase("other") as other:
        other.add(write("crowd.md", crowd), cards=False)
    assert kb.search("valve leaks", 2, document="a.md") == alone
    kb.remove("crowd.md")
    assert kb.search("valve leaks", 2) == alone
    with pytest.raises(UsageError, match="one document's"):
        kb.add(write("b.md", "Other text."), cards=False)
        kb.search("valve", version=1)


@on_both_databases
def test_a_new_document_is_searchable_before_its_cards_and_a_later_version_is_not(kb, server, write):
    def index_only(content):
        kb.add(write("a.md", content), wait=False)
        for stage in (Stage.PARSE, Stage.EMBED):
            assert run_next(kb._backend.context, stage)

    index_only("The old valve is painted red.")
    assert (text(kb.search("valve")), server.exchanges) == ("The old valve is painted red.", [])
    kb.retry()
    index_only("The new valve is painted blue.")
    assert text(kb.search("valve")) == "The old valve is painted red."
    kb.retry()
    assert text(kb.search("valve")) == "The new valve is painted blue."


@on_both_databases_and_over_http
def test_a_document_without_cards_gets_them_when_it_is_added_again(kb, server, write):
    path = write("a.md", article(1, sections=1))
    assert kb.estimate(path, cards=False).model_calls == 0
    assert (kb.add(path, cards=False).cards, kb.status().ok, server.exchanges) == (0, True, [])
    (change,) = kb.add(path).changes
    assert (change.action, change.document.version, change.document.cards) == ("updated", 1, 9)
    assert [(one.action, one.document.cards) for one in kb.add(path, cards=False).changes] == [
        ("unchanged", 9)
    ]
    assert kb.check() == []


def test_a_version_without_cards_gets_none_when_it_is_brought_back(kb, server, write):
    kb.add(write("a.md", article(1, sections=1)), cards=False, wait=False)
    run_next(kb._backend.context, Stage.PARSE)
    kb.remove("a.md")
    assert (kb.restore("a.md").ok, server.exchanges, names(kb.search("Part A", 1))) == (True, [], ["a.md"])


@on_both_databases_and_over_http
def test_a_card_leads_to_its_passage_in_the_words_that_its_user_gave_it(padded, write):
    padded.import_cards(write("deck.jsonl", deck(("Where is the shut-off?", "Behind the boiler"))))
    (card,) = padded.tree().cards
    assert padded.search("shut-off boiler", 1).results[0].card.id == card.id
    padded.edit_card(card.id, question="Where is the stopcock?")
    (hit,) = padded.search("stopcock", 1).results
    assert (hit.name, hit.card.question) == ("deck.jsonl", "Where is the stopcock?")
    padded.hide_card(card.id)
    assert [hit.card for hit in padded.search("shut-off stopcock boiler").results if hit.card] == []


def test_an_index_that_was_topped_up_gives_what_a_fresh_one_does(kb, write):
    query = article(3).split("\n\n")[2][:80]
    for seed in range(6):
        with KnowledgeBase() as writer:
            writer.add(write(f"{seed % 4}.md", article(seed, sections=1)))
        kb.search(query)
    with KnowledgeBase() as fresh:
        assert names(kb.search(query, 1)) == ["3.md"]
        assert kb.search(query, 3) == fresh.search(query, 3)


def test_a_new_version_embeds_only_the_passages_that_changed(kb, write, monkeypatch):
    kb.add(write("a.md", article(1)), cards=False)
    embedded = []
    monkeypatch.setattr(
        Embedder, "embed", lambda _, texts: embedded.extend(texts) or embedder.embed(_, texts)
    )
    kb.add(write("a.md", article(1) + "\n## Last\n\nThe valve is red."), cards=False)
    assert embedded == ["Article 1 > Last: The valve is red."]


@on_both_databases
def test_another_embedder_searches_only_once_every_passage_has_its_vectors(kb, write, monkeypatch):
    kb.add(write("a.md", "The valve is red."), cards=False)
    assert kb.search("valve").results
    monkeypatch.setattr(Embedder, "embed", lambda _, texts: embedder.embed(_, texts)[:, :100].copy())
    with KnowledgeBase(embedder="another") as other:
        with pytest.raises(UsageError, match="reindex"):
            other.search("valve")
        other.reindex(wait=False)
        with pytest.raises(Unavailable, match="being reindexed"):
            other.search("valve")
        other.retry()
        assert names(other.search("valve")) == ["a.md"]


@on_both_databases_and_over_http
def test_any_text_is_a_query_and_a_wrong_request_is_named(kb, write):
    assert kb.search("anything").results == ()
    kb.add(write("a.md", "The valve is red."), cards=False)
    for query in (
        "'; DROP TABLE passage; --",
        '"valve" OR NEAR(*',
        "the",
        "?",
        "\0valve\ud800",
        "😀",
        "字" * 2000,
    ):
        assert kb.search(query).query == query
    for query, k in ((" \u200b", 5), ("a" * 2001, 5), ("valve", 0), ("valve", 101)):
        with pytest.raises(UsageError):
            kb.search(query, k)
