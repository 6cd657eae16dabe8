"""The tree as a file."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from io import StringIO

from knowtree.shared.errors import UsageError
from knowtree.shared.markup import plain
from knowtree.shared.spreadsheets import guarded
from knowtree.shared.text import BLANK, VERBATIM, unwrap
from knowtree.shared.tree import Branch, Card, Tree

JSON_FORMAT = 1

_UNESCAPED = re.compile(f"({BLANK}|{VERBATIM.pattern})", re.DOTALL)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>#|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_ACTS_IN_A_FORMULA = re.compile(r"<(?=[A-Za-z/!?])|(?<=\])(?=[(\[])")


def render(tree: Tree, format: str, title: str) -> str:
    if format == "json":
        return to_json(tree)
    if format == "markdown":
        return "\n".join(_markdown(tree))
    if format == "csv":
        return _csv(tree)
    if format == "html":
        from knowtree.study.mindmap import to_html

        return to_html(tree, title)
    raise UsageError(f"there is no format called {format}; choose json, markdown, html, csv, apkg or graphml")


def to_json(tree: Tree) -> str:
    parts = {"documents": tree.documents, "topics": tree.topics, "cards": tree.cards, "edges": tree.edges}
    return json.dumps({"format": JSON_FORMAT, **parts}, default=vars, ensure_ascii=False) + "\n"


def _csv(tree: Tree) -> str:
    """A row for each card. Without the byte-order mark, Excel garbles Chinese."""
    names = {document.id: document.name for document in tree.documents}
    topics = {(branch.document, branch.topic.id): branch.topic.name for branch in tree.branches}
    writer = csv.writer(file := StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(("question", "answer", "topic", "document", "page", "quote", "id"))
    for card in tree.cards:
        source = card.sources[0]
        place = (topics[source.document, card.topic], names[source.document], str(source.page or ""))
        writer.writerow(map(guarded, (card.question, card.answer, *place, plain(source.quote), card.id)))
    return "\ufeff" + file.getvalue()


def _markdown(tree: Tree) -> Iterator[str]:
    cards = {card.id: card for card in tree.cards}
    names = {document.id: document.name for document in tree.documents}
    links: dict[str, list[str]] = defaultdict(list)
    for edge in sorted(tree.edges, key=lambda edge: edge.kind):
        for one, other in ((edge.a, cards[edge.b]), (edge.b, cards[edge.a])):
            where = _text(names[other.sources[0].document])
            label = f"**Conflicts with** {where}" if edge.kind == "conflict" else "Related"
            links[one].append(f"{label}: {_text(other.question)} → {_text(other.answer)}")
    branches: dict[str, list[Branch]] = defaultdict(list)
    for branch in tree.branches:
        branches[branch.document].append(branch)

    for document in tree.documents:
        state = "" if document.status == "ready" else f", {document.status}"
        yield f"# {_text(document.title)}\n\n{_text(document.name)}, version {document.version}{state}\n"
        for branch in branches[document.id]:
            yield f"## {_text(branch.topic.name)}\n"
            for leaf in branch.leaves:
                notes = [*_sources(cards[leaf.card], document.id, names), *links[leaf.card]]
                yield f"- {_text(leaf.wording.question)}\n  - **Answer:** {_text(leaf.wording.answer)}"
                yield from (f"  - {note}" for note in notes)
            yield ""


def _sources(card: Card, document: str, names: Mapping[str, str]) -> Iterator[str]:
    for source in card.sources:
        if source.document == document:
            yield f"Quote{f' (page {source.page})' if source.page else ''}: {_text(plain(source.quote))}"
    if elsewhere := dict.fromkeys(names[s.document] for s in card.sources if s.document != document):
        yield f"Also in: {_text(', '.join(elsewhere))}"


def _text(text: str) -> str:
    """One line that a Markdown viewer shows as written. A formula stays one, but holds no tag or link."""
    parts = _UNESCAPED.split(unwrap(text))
    escaped = (
        _ACTS_IN_A_FORMULA.sub(lambda found: f"{found[0]} ", part)
        if n % 2
        else _MARKDOWN_SYNTAX.sub(r"\\\g<0>", part)
        for n, part in enumerate(parts)
    )
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", "".join(escaped))
