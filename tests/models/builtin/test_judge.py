"""The real embedder and entailment model, on model-labelled pairs."""

import pytest

from benchmarks.judge import judged
from knowtree.shared.types import Relation


@pytest.fixture(scope="module")
def verdicts():
    return list(judged())


def test_no_conflict_or_near_miss_merges(verdicts):
    assert [line for label, relation, line in verdicts if label != "same" and relation is Relation.SAME] == []


def test_no_near_miss_is_shown_as_a_conflict(verdicts):
    assert [
        line for label, relation, line in verdicts if label == "apart" and relation is Relation.CONFLICT
    ] == []


@pytest.mark.parametrize(("label", "share"), [("same", 0.8), ("conflict", 0.95)])
def test_duplicates_merge_and_conflicts_are_shown(label, share, verdicts):
    found = [relation == label for expected, relation, _ in verdicts if expected == label]
    assert sum(found) >= share * len(found) > 0
