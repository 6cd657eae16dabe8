"""A chat model's triples are kept only where the sentence that they cite bears them out."""

from collections.abc import Iterator, Sequence

from knowtree.knowledge.keywords import MAX_NAME_TOKENS, keywords, tokens
from knowtree.knowledge.quantities import quantities, unmatched
from knowtree.prompts.extraction import ExtractionReply
from knowtree.shared.text import clean, shorten, unwrap
from knowtree.shared.types import ALIAS, RELATIONS, Chunk, Outline, Problem, Triple

MAX_CHARACTERS = 300


def clean_triples(
    reply: ExtractionReply, chunk: Chunk, outline: Outline
) -> tuple[list[Triple], list[Problem]]:
    kept, problems = [], []
    types = (*(outline.relations or RELATIONS), ALIAS)
    texts = {outline.title, *(text for s in chunk.sentences for text in (s.text, *s.headings, *s.columns))}
    anywhere = {keyword for text in texts for keyword in keywords(text)}
    for triple in _offered(reply):
        if not (triple.is_value or triple.relation in types):
            fault = "unknown relation"
        elif not _is_stated(triple, chunk, anywhere):
            fault = "unsupported triple"
        else:
            kept.append(triple)
            continue
        problems.append(Problem(fault, shorten(f"{triple.subject} {triple.relation} {triple.object}", 200)))
    return kept, problems


def _offered(reply: ExtractionReply) -> Iterator[Triple]:
    for is_value, listed in ((False, reply.triples), (True, reply.values)):
        for one in listed:
            subject, relation, object, condition = (
                unwrap(clean(text)) for text in (one.h, one.r, one.t, one.c)
            )
            cite = one.s[0] - 1 if one.s else -1
            yield Triple(
                subject, relation if is_value else relation.lower(), object, cite, condition, is_value
            )


def _is_stated(triple: Triple, chunk: Chunk, anywhere: set[str]) -> bool:
    """The sentence holds one end, and the chunk the other, for which it may have a pronoun."""
    texts = (triple.subject, triple.relation, triple.object, triple.condition)
    names = [triple.subject, *([] if triple.is_value else [triple.object])]
    if not (
        0 <= triple.cite < len(chunk.sentences)
        and chunk.sentences[triple.cite].citable
        and all(texts[:3])
        and max(map(len, texts)) <= MAX_CHARACTERS
        and all(0 < len(tokens(name)) <= MAX_NAME_TOKENS for name in names)
    ):
        return False
    sentence = chunk.sentences[triple.cite]
    quote = " ".join([sentence.text, *sentence.columns])
    said = set(keywords(quote))
    figures = quantities(triple.condition) + (quantities(triple.object) if triple.is_value else ())
    needed = [triple.object] if triple.is_value else names
    return (
        not unmatched(figures, quantities(quote))
        and all(anywhere.issuperset(keywords(name)) for name in names)
        and (any(_mostly_in(text, said) for text in needed) or (triple.is_value and bool(figures)))
        and (not triple.condition or _mostly_in(triple.condition, anywhere))
    )


def _mostly_in(text: str, said: set[str]) -> bool:
    own: Sequence[str] = keywords(text)
    return bool(own) and sum(keyword in said for keyword in own) >= len(own) / 2
