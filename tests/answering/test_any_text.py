"""The rules take any document and any question. The reranker and the reader are simulated."""

from types import SimpleNamespace
from zlib import crc32

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knowtree import KnowledgeBase
from knowtree.models.reader import Reader, Span
from knowtree.models.reranker import Reranker
from knowtree.shared.text import unwrap

WORDS = """The valve pump K3 CV-200 is located in when , . ? : if then how much what which who of and it not
    0.5 MPa ( ) PoE also known as consists version 1 | - # ` $ * \\
    阀门 位于 当 时 ， 。 多少 什么 由 组成 的 它 ？ ： 版"""
TEXTS = st.lists(
    st.sampled_from([*WORDS.split(), "\n", "\n\n", "\n- ", "\n|---|\n"]) | st.text(max_size=2), max_size=40
)


def test_every_citation_is_in_its_document_and_there_are_five_at_most(quick_embedder, write, monkeypatch):
    for model in (Reranker, Reader):
        monkeypatch.setattr(model, "_model", SimpleNamespace())
    monkeypatch.setattr(Reranker, "scores", lambda _, q, texts: [crc32(t.encode()) % 20 - 8 for t in texts])
    monkeypatch.setattr(Reader, "read", lambda _, question, text: Span(0, 5, 9, 9))

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(TEXTS.map(" ".join), st.lists(TEXTS.map(" ".join), min_size=3, max_size=3))
    def check(text, questions):
        path = write("a.md", f"Words. {text}".encode("utf-8-sig"))
        if kb.add(path, cards=False).ok:
            source = "".join(KnowledgeBase.text(path).split())
            for question in questions:
                answer = kb.ask(f"{question} a", conversation="chat")
                assert len(answer.citations) <= 5
                assert all("".join(unwrap(one.quote).split()) in source for one in answer.citations)
            assert kb.export("graphml").endswith("</graphml>\n")
        else:
            assert {failure.stage for one in kb.status().documents for failure in one.failures} <= {"parse"}

    with KnowledgeBase() as kb:
        check()
