"""What each choice in the pipeline is worth: it is changed alone, on the same documents."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from knowtree.evaluation.candidates import Pool, Setup
from knowtree.evaluation.cards import Grader
from knowtree.evaluation.material import Material
from knowtree.evaluation.references import References
from knowtree.evaluation.replay import Replay
from knowtree.evaluation.results import Scores, Section, averaged, shares
from knowtree.knowledge.clusters import neighbourhoods
from knowtree.models.chat_judge import ChatJudge
from knowtree.models.roles import Judge
from knowtree.shared.types import Candidate, Kind, Node, Relation, pair
from knowtree.workers.judge import PAIRS_PER_JOB

SETUPS = {
    "as served": Setup(),
    "vector only": Setup(references=0, builds_on=False),
    "RefD only": Setup(nearest=0, builds_on=False),
    "vector and RefD": Setup(builds_on=False),
    "RefD at any cosine": Setup(min_cosine_elsewhere=-1),
    **{f"k = {k}": Setup(nearest=k, references=k) for k in (5, 10)},
    **{f"threshold {least}": Setup(min_cosine=least) for least in (0.5, 0.7)},
}

Verdicts = dict[tuple[Node, Node], Relation]


def evaluate(
    documents: Sequence[Material], references: References, grader: Grader, replay: Replay
) -> list[Section]:
    pool = Pool([document.mentions for document in documents], grader.embedder)
    found = {name: _by_document(pool, setup) for name, setup in SETUPS.items()}
    return [
        _candidates(documents, found, replay),
        _contents(documents, references, grader, replay),
        _batching(found["as served"], grader, replay),
    ]


def _by_document(pool: Pool, setup: Setup) -> dict[int, list[Candidate]]:
    found = defaultdict(list)
    for n, candidate in pool.candidates(setup):
        if candidate.a.kind is Kind.CARD:
            found[n].append(candidate)
    return found


def _judged(
    judge: Judge, candidates: Sequence[Candidate], each: Callable[..., list[list[Relation]]]
) -> Verdicts:
    """In the neighbourhoods that serving would judge together."""
    ids: dict[Node, int] = {}
    by_ids = {pair(*(ids.setdefault(node, len(ids)) for node in (c.a, c.b))): c for c in candidates}
    groups = [[by_ids[ends] for ends in group] for group in neighbourhoods(by_ids, PAIRS_PER_JOB)]
    return {
        (one.a, one.b): relation
        for group, relations in zip(groups, each(judge.judge, groups), strict=True)
        for one, relation in zip(group, relations, strict=True)
    }


def _candidates(
    documents: Sequence[Material], found: dict[str, dict[int, list[Candidate]]], replay: Replay
) -> Section:
    scores: dict[str, list[Scores]] = defaultdict(list)
    for n, document in enumerate(documents):
        everything = list({(one.a, one.b): one for setup in found.values() for one in setup[n]}.values())
        verdicts = _judged(replay.judge, everything, replay.each)
        for name, setup in found.items() if document.cards else ():
            own = {(one.a, one.b) for one in setup[n]}
            flags = {
                "links found": [ends in own for ends, said in verdicts.items() if said is not Relation.NONE],
                "duplicates found": [ends in own for ends, said in verdicts.items() if said is Relation.SAME],
                "candidates linked": [verdicts[ends] is not Relation.NONE for ends in own],
            }
            scores[name].append(shares(flags) | {"candidates per card": len(own) / len(document.cards)})
    note = "Of the links that the judge finds among the candidates of every setup. Serving has k = 3 at 0.6."
    return Section("Candidates", note, {name: averaged(rows) for name, rows in scores.items()})


def _contents(
    documents: Sequence[Material], references: References, grader: Grader, replay: Replay
) -> Section:
    if replay.models.is_builtin("extract"):
        return Section("Contents list", "Not measured: the built-in extractor reads no contents list.")

    def scores(document: Material, listed: bool) -> Scores:
        outline = document.trace.outline if listed else replace(document.trace.outline, contents=())
        chunks = [chunk for chunk, _ in document.chunks]
        drafts = replay.each(lambda chunk: replay.drafts(outline, chunk), chunks)
        return grader.cards(
            outline, list(zip(chunks, drafts, strict=True)), references.get(document.trace.id, ())
        )

    variants = {
        name: averaged(scores(document, listed) for document in documents if not document.is_deck)
        for name, listed in (("with", True), ("without", False))
    }
    return Section(
        "Contents list", f"Each chunk extracted anew, reviewed by {grader.reviewer.name}.", variants
    )


def _batching(found: dict[int, list[Candidate]], grader: Grader, replay: Replay) -> Section:
    if replay.models.is_builtin("judge"):
        return Section("Judging", "Not measured: the built-in judge has no prompts to batch.")
    ask, scores = replay.consultant("judge"), defaultdict[str, list[Scores]](list)
    for candidates in filter(None, found.values()):
        verdicts: dict[str, Verdicts] = {}
        for name in ("pairwise", "batched"):
            calls, tokens = ask.calls, ask.prompt_tokens + ask.output_tokens
            said = verdicts[name] = _judged(ChatJudge(ask, name == "batched"), candidates, replay.each)
            cost = {
                "calls per pair": (ask.calls - calls) / len(said),
                "tokens per pair": (ask.prompt_tokens + ask.output_tokens - tokens) / len(said),
            }
            linked = [ends for ends, relation in said.items() if relation is not Relation.NONE]
            flags = {
                "agrees with pairwise": [said[ends] is verdicts["pairwise"][ends] for ends in said],
                "edges": [second for _, second in grader.links(linked, linked=True)],
            }
            scores[name].append(shares(flags) | cost)
    note = "The served candidates, judged anew both ways."
    return Section("Judging", note, {name: averaged(rows) for name, rows in scores.items()})
