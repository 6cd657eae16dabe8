"""What only a process that has the files and chooses the models can do."""

import shutil

import pytest

from knowtree import KnowledgeBase
from knowtree.library import sources
from knowtree.shared.errors import UsageError
from tests.library.test_adding import actions, names
from tests.samples import article


def test_a_name_is_the_same_under_a_locale_that_cannot_decode_it():
    assert sources._printable("酸".encode().decode("ascii", "surrogateescape") + ".md") == "酸.md"


def test_a_moved_file_stays_the_same_document(kb, write, tmp_path):
    kb.add(write("x/a.md", article(1)))
    shutil.move(tmp_path / "x", tmp_path / "y")
    kb.add(tmp_path / "y/a.md")
    assert actions(kb.add(write("y/a.md", article(2)))) == [("updated", "a.md")]


def test_naming_a_model_redoes_built_in_cards_but_not_the_reverse(server, quick_embedder, write):
    path = write("a.md", "The loaf is baked at 230 °C in the oven.")
    with KnowledgeBase(model_url=None, model=None) as builtin, KnowledgeBase() as chat:
        builtin.add(path)
        assert actions(chat.add(path)) == [("updated", "a.md")]
        assert actions(builtin.add(path)) == [("unchanged", "a.md")]
        assert [card.question[:12] for card in chat.tree().cards] == ["What is said"]


def test_another_embedder_is_refused_before_anything_is_stored(kb, write):
    kb.add(write("a.md", article(1, sections=1)))
    with KnowledgeBase(embedder="another") as changed, pytest.raises(UsageError, match="was embedded with"):
        changed.add(write("b.md", article(2)))
    assert names(kb) == {"a.md": 1}


def test_a_fleet_has_no_default_tenant():
    with pytest.raises(UsageError, match="KNOWTREE_API_KEY"):
        KnowledgeBase(redis_url="redis://unused")
