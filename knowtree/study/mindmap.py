"""The mind map: its data, and one HTML file that loads nothing and runs only its own script."""

import re
from base64 import b64encode
from collections import defaultdict
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment

from knowtree.shared.maps import Map, MapDocument, MapTopic
from knowtree.shared.markup import plain
from knowtree.shared.tree import Tree
from knowtree.study.mathml import rich

# The web app loads these as modules. Here they are one script, in which each follows those that it imports.
_MODULES = ("dom", "text", "tree", "layout", "gestures", "canvas", "panel", "mindmap", "offline")
_LINKAGE = re.compile(r"^import .*\n|^export ", re.MULTILINE)


def to_map(tree: Tree, title: str) -> Map:
    cards = [[(one.id, one.question, one.answer) for one in card.wordings] for card in tree.cards]
    places = {id: (n, m) for n, wordings in enumerate(cards) for m, (id, *_) in enumerate(wordings)}
    topics: dict[str, list[MapTopic]] = defaultdict(list)
    for branch in tree.branches:
        leaves = [places[leaf.wording.id] for leaf in branch.leaves]
        topics[branch.document].append(MapTopic(branch.topic.id, branch.topic.name, leaves))
    related, conflicts = (
        [(places[edge.a][0], places[edge.b][0]) for edge in tree.edges if edge.kind == kind]
        for kind in ("related", "conflict")
    )
    documents = [
        MapDocument(one.id, one.name, one.title, one.status, topics[one.id]) for one in tree.documents
    ]
    return Map(title, documents, cards, related, conflicts)


def to_html(tree: Tree, title: str) -> str:
    drawn = to_map(tree, title)
    quotes = [[(one.document, plain(one.quote), one.page) for one in card.sources] for card in tree.cards]
    texts = {
        *(text for wordings in drawn.cards for _, *sides in wordings for text in sides),
        *(quote for sources in quotes for _, quote, _ in sources),
        *(branch.topic.name for branch in tree.branches),
        *(document.title for document in tree.documents),
    }
    typeset = [(text, found) for text in sorted(texts) if (found := rich(text)) != text]
    script = '"use strict";\n' + "".join(_LINKAGE.sub("", _asset(f"{name}.js")) for name in _MODULES)
    environment = Environment(autoescape=True, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
        "default": vars,
    }
    return environment.from_string(_asset("offline.html")).render(
        title=title,
        style=_asset("theme.css") + _asset("mindmap.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data={"map": drawn, "quotes": quotes, "typeset": typeset},
    )


def _asset(name: str) -> str:
    return files("knowtree.study").joinpath("assets", name).read_text("utf-8")
