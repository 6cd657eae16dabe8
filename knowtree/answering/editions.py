"""A question may itself ask about an old version: "What did the previous version say about …?"."""

import re
from dataclasses import replace

from knowtree.answering.search import Searcher
from knowtree.knowledge.quantities import with_digits
from knowtree.store import documents, status

_ENGLISH = (
    r"(?:\b(?:in|under|according to) )?(?:\bthe )?\b(?:"
    r"(?:(?P<before>previous|earlier|older|old|prior)|(?P<first>first|original))"
    r" (?:version|edition|revision|manual)|(?:version |v)(?P<number>\d{1,4})\b(?!\.\d))"
    r"(?: of (?:the |this )?(?:manual|document|handbook|guide|file))?,?"
)
_CHINESE = (
    r"(?:在|根据|按照)?(?:(?:(?P<before>旧|老|上一个?|以前的|之前的)|(?P<first>最初的?|初))版本?"
    r"|(?:第 ?(?=.{1,5}版)|版本 ?)(?P<number>[\d一二三四五六七八九十]{1,3})(?![.\d]) ?个?(?:版本?)?)"
    r"(?:手册|文档)?[中里的]?，?"
)


def old_version(searcher: Searcher, question: str) -> tuple[Searcher, str, str] | None:
    """A searcher of the version that is meant, the question without those words, and a name for the version.

    The words may be about a product's versions instead. So they count only if the document that fits the
    question has such a version, and does not use them itself.
    """
    named = re.search(_ENGLISH, question, re.IGNORECASE) or re.search(_CHINESE, question)
    if searcher.version_id or not named:
        return None
    rest = " ".join(question.replace(named[0], " ", 1).split())
    words = re.sub(
        r"^(?:in |under |according to |在|根据|按照)?(?:the )?|[中里的]?[,，]?$", "", named[0].lower()
    )
    found = searcher.search(rest, 1)
    if not found or words in found[0].stored.passage.text.lower():
        return None
    with searcher.database.read() as transaction:
        owner = documents.by_key(transaction, searcher.kb_id, found[0].stored.document)
        listed = status.versions(transaction, owner) if owner else {}
    finished = {one.number: id for id, one in listed.items() if one.status in ("ready", "partial")}
    older = [number for number in finished if number < found[0].stored.version]
    if written := named["number"]:
        number = int(re.sub(r"\D", "", with_digits(f"第{written}")) or 0)
    else:
        number = (min if named["first"] else max)(older, default=0)
    if number not in finished:
        return None
    return replace(searcher, version_id=finished[number]), rest, f"version {number} of {found[0].stored.name}"
