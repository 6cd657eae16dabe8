"""The mind map: one HTML file that loads nothing and runs only its own script."""

from base64 import b64encode
from collections import defaultdict
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from knowtree.shared.markup import plain
from knowtree.shared.tree import Tree, Wording
from knowtree.study.mathml import rich


def to_html(tree: Tree, title: str) -> str:
    page, style, script = (
        files("knowtree.study").joinpath("assets", f"mindmap.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    environment = Environment(autoescape=True, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    return environment.from_string(page).render(
        title=title, style=style, script=script, script_hash=script_hash, data=_data(tree, title)
    )


def _data(tree: Tree, title: str) -> dict[str, Any]:
    topics: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for branch in tree.branches:
        leaves = [{"card": leaf.card, "wording": leaf.wording.id} for leaf in branch.leaves]
        topics[branch.document].append({"name": rich(branch.topic.name), "leaves": leaves})
    return {
        "title": title,
        "documents": [{**vars(d), "title": rich(d.title), "topics": topics[d.id]} for d in tree.documents],
        "wordings": {
            one.id: {"question": rich(one.question), "answer": rich(one.answer)}
            for card in tree.cards
            for one in (Wording(card.id, card.question, card.answer), *card.merged_from)
        },
        "cards": {
            card.id: {
                "wordings": [card.id, *(one.id for one in card.merged_from)],
                "sources": [{**vars(source), "quote": rich(plain(source.quote))} for source in card.sources],
            }
            for card in tree.cards
        },
        "edges": [[edge.a, edge.b, edge.kind] for edge in tree.edges],
    }
