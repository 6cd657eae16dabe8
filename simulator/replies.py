"""Replies derived from the prompt alone."""

import json
import random
import re
from zlib import crc32

from knowtree.knowledge.terms import terms
from knowtree.shared.text import WORD, count_tokens, has_han

CARDS_PER_1000_TOKENS, TRIPLES_PER_1000_TOKENS = 9, 10


def reply_to(prompt: str, schema_fields: set[str], reword: bool = False) -> tuple[str, str]:
    """The kind of request, and the reply."""
    if '{"topics"' in prompt:
        return "extract", json.dumps(_extraction(prompt, reword), ensure_ascii=False)
    if schema_fields == {"word"}:
        return "probe", '{"word": "yes"}'
    if "\nPairs:\n" in prompt:
        return "batch", json.dumps(_batch(prompt, schema_fields))
    for kind, mark in (("plan", '"searches"'), ("verify", '"enough"'), ("answer", '"cites"')):
        if mark in prompt.partition("Reply with JSON only:")[2].partition("\n")[0]:
            return kind, json.dumps(_answering(kind, prompt), ensure_ascii=False)
    if schema_fields & {"covering", "supported", "fitting", "translated"}:
        return "review", json.dumps(_review(prompt, schema_fields), ensure_ascii=False)
    a, b = re.findall(r"^[AB]: (.*)$", prompt, re.MULTILINE)[-2:]
    if "linked" in schema_fields:
        return "review", json.dumps({"why": "", "linked": relation(a, b) != "none"})
    return "pair", json.dumps({"relation": relation(a, b)})


def relation(a: str, b: str) -> str:
    """The same words, numbers aside, are the same. Of other pairs, about a third are related."""
    ours, theirs = ({word for word in WORD.findall(text.lower()) if not word.isdigit()} for text in (a, b))
    if len(ours & theirs) >= 0.9 * len(ours | theirs):
        return "same"
    return "related" if crc32("".join(sorted((a, b))).encode()) % 3 == 0 else "none"


def _extraction(prompt: str, reword: bool) -> dict[str, object]:
    topic = re.findall(r"^Title: (.*)$", prompt, re.MULTILINE)[0]
    sentences: list[tuple[str, int, str]] = []
    for line in prompt.splitlines():
        if line.startswith("# "):
            topic = line[2:].split(" > ")[-1] or topic
        elif numbered := re.fullmatch(r"\[(\d+)\] (.*)", line):
            sentences.append((topic, int(numbered[1]), numbered[2]))
    thousands = sum(count_tokens(text) for *_, text in sentences) / 1000
    wanted = max(1, round(thousands * CARDS_PER_1000_TOKENS))
    usable = [entry for entry in sentences if len(WORD.findall(entry[2])) >= 4]
    chosen = sorted(
        sorted(usable, key=lambda entry: crc32(entry[2].encode()))[:wanted], key=lambda entry: entry[1]
    )

    topics: dict[str, list[object]] = {}
    for (topic, number, text), before in zip(chosen, [None, *chosen], strict=False):
        words = [word for word in WORD.findall(text) if word.isalpha()][:8]
        if reword:
            random.shuffle(words)
        question = (
            f"关于{''.join(words)}有何说法？" if has_han(text) else f"What is said of {' '.join(words)}?"
        )
        card = {
            "q": question,
            "a": text,
            "s": [number],
            "needs": [before[1]] if before and number % 4 == 0 else [],
        }
        topics.setdefault(topic[:40], []).append(card)
    relation = re.findall(r"r is one of: (\w+)", prompt)[0]
    named = [(number, [word for word in WORD.findall(text) if len(word) > 4]) for _, number, text in usable]
    triples = [
        {"h": ws[0], "r": relation, "t": ws[-1], "c": "", "s": n} for n, ws in named if len(set(ws)) > 3
    ]
    return {
        "topics": [{"name": name, "cards": cards} for name, cards in topics.items()],
        "triples": triples[: round(thousands * TRIPLES_PER_1000_TOKENS)],
        "values": [],
    }


def _answering(kind: str, prompt: str) -> dict[str, object]:
    """The sentence that shares most words with the question answers it."""
    question = prompt.rpartition("\nQuestion: ")[2]
    if kind == "plan":
        return {"question": question, "searches": [question]}
    sentences = dict(re.findall(r"^\[(\d+)\] (.*)$", prompt, re.MULTILINE))
    shared = {number: len(terms(text) & terms(question)) for number, text in sentences.items()}
    best = [
        int(number) for number in sorted(shared, key=shared.__getitem__, reverse=True)[:1] if shared[number]
    ]
    if kind == "verify":
        return {"useful": best, "conflicts": [], "enough": bool(best), "missing": "" if best else question}
    return {"answer": sentences[str(best[0])] if best else "", "cites": best}


def _review(prompt: str, fields: set[str]) -> dict[str, object]:
    """A card passes if its answer's terms are in what it is held against. Translating changes nothing."""
    against, _, listed = prompt.rpartition("\nCards:\n")
    cards = re.findall(r"^(\d+)\. (?:\[(.*?)\] )?(.*?) → (.*)$", listed, re.MULTILINE)
    if "translated" in fields:
        return {"translated": [{"topic": topic, "q": q, "a": a} for _, topic, q, a in cards]}
    reference = terms(against.rpartition(" → ")[2])
    passing = {
        "covering": lambda question, answer: reference <= terms(f"{question} {answer}"),
        "supported": lambda question, answer: terms(answer) <= terms(against),
        "standalone": lambda question, answer: "this" not in question.split(),
        "fitting": lambda question, answer: crc32(question.encode()) % 5 > 0,
    }
    return {field: [int(n) for n, _, q, a in cards if passing[field](q, a)] for field in fields}


def _batch(prompt: str, labels: set[str]) -> dict[str, list[int]]:
    cards = dict(re.findall(r"^([A-Z]+): (.*)$", prompt, re.MULTILINE))
    lists: dict[str, list[int]] = {label: [] for label in labels or ("same", "conflict", "related", "none")}
    for number, a, b in re.findall(r"^(\d+) ([A-Z]+) ([A-Z]+)$", prompt, re.MULTILINE):
        lists.get(relation(cards[a], cards[b]), lists["none"]).append(int(number))
    return lists
