"""LightRAG's side, which runs in an environment of its own. It reads a task as JSON and prints its figures.

Its model and embedder are stand-ins inside its process, and their time and the tokenizer's is not counted.
Its settings and storage are the defaults, but for the 32 slots.
"""

import asyncio
import json
import logging
import re
import runpy
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, contextmanager
from itertools import pairwise
from os.path import commonprefix
from pathlib import Path
from statistics import median
from unittest import mock

import tokenizers
from lightrag import LightRAG
from lightrag.utils import EmbeddingFunc, Tokenizer

_EMBEDDER = runpy.run_path("simulator/embedder.py")  # the rest of that package needs Knowtree's environment
ENTITIES, GLEANED, RELATIONS = 12, 2, 10  # for each chunk of 1,200 tokens
_NAMES = (
    re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}(?: [A-Z][A-Za-z]{2,}){0,2}\b"),
    re.compile(r"\b[a-z]{6,}[ _][a-z]{5,}\b"),
)


class StandIns:
    def __init__(self, tokenizer_file, latency):
        self._tokenizer, self._latency = tokenizers.Tokenizer.from_file(tokenizer_file), latency
        self.calls, self.cpu = [], 0.0

    def __deepcopy__(self, memo):  # LightRAG copies its configuration
        return self

    def encode(self, text):
        with self._uncounted():
            return self._tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, ids):
        with self._uncounted():
            return self._tokenizer.decode(ids, skip_special_tokens=False)

    async def embed(self, texts, **_):
        with self._uncounted():
            return _EMBEDDER["embed"](None, texts)

    async def complete(self, prompt, system_prompt=None, history_messages=None, **_):
        with self._uncounted():
            history = [message["content"] for message in history_messages or []]
            kind, reply = reply_to(prompt, history)
            self.calls.append((kind, "".join([system_prompt or "", *history, prompt]), reply))
        await asyncio.sleep(self._latency)
        return reply

    @contextmanager
    def _uncounted(self):
        started = time.thread_time()
        yield
        self.cpu += time.thread_time() - started


def reply_to(prompt, history):
    if "---Input Text---" not in prompt and not history:
        described = re.findall(r'^\{"Description": "(.{1,120})', prompt, re.MULTILINE)
        return "summary", " ".join(described)[:600] or "Summary."
    text = (history[0] if history else prompt).split("---Input Text---\n```\n", 1)[1]
    text = " ".join(text.rsplit("\n```\n\n---Output---", 1)[0].replace("<|", " ").split())
    around = {}
    for pattern in _NAMES:
        uses = Counter(pattern.findall(text))
        for name, _ in uses.most_common(ENTITIES + GLEANED - len(around)):
            around[name.title()] = text[max(0, text.index(name) - 40) :][: len(name) + 110]
    names = list(around)
    rows = [("entity", name, "Concept", f"{name}: {around[name]}") for name in names]
    links = [
        ("relation", a, b, "co-occurs", f"{a} occurs with {b}: {around[b][:80]}")
        for a, b in pairwise(names[: RELATIONS + 1])
    ]
    kind, rows = ("gleaning", rows[ENTITIES:]) if history else ("extraction", rows[:ENTITIES] + links)
    return kind, "\n".join([*map("<|#|>".join, rows), "<|COMPLETE|>"])


@asynccontextmanager
async def opened(stand_ins, **options):
    with tempfile.TemporaryDirectory() as folder:
        rag = LightRAG(
            working_dir=folder,
            llm_model_func=stand_ins.complete,
            embedding_func=EmbeddingFunc(_EMBEDDER["DIMENSIONS"], max_token_size=8192, func=stand_ins.embed),
            tokenizer=Tokenizer("shared", stand_ins),
            **options,
        )
        await rag.initialize_storages()
        yield rag
        assert not (await rag.get_processing_status()).get("failed")
        await rag.finalize_storages()


async def add(rag, files):
    await rag.ainsert([Path(file).read_text("utf-8") for file in files], ids=files, file_paths=files)


async def fill(rag, files):
    """Untimed, so it writes its stores once and not after every document."""
    with mock.patch.object(rag, "_insert_done", mock.AsyncMock()):
        await add(rag, files)
    await rag._insert_done()


async def tokens(stand_ins, files):
    async with opened(stand_ins) as rag:
        await fill(rag, files)
    spent = Counter()
    for kind in {kind for kind, _, _ in stand_ins.calls}:
        prompts, replies = zip(*(call[1:] for call in stand_ins.calls if call[0] == kind), strict=True)
        spent.update(
            calls=len(prompts),
            prompt=sum(len(stand_ins.encode(prompt)) for prompt in prompts),
            prefix=len(prompts) * len(stand_ins.encode(commonprefix(prompts))),  # noqa: RUF071 - they are no paths
            output=sum(len(stand_ins.encode(reply)) for reply in replies),
        )
    return spent


async def slots(stand_ins, files, slots):
    wide = dict.fromkeys(("llm_model_max_async", "max_parallel_insert", "embedding_func_max_async"), slots)
    async with opened(stand_ins, **wide) as rag:
        started = time.perf_counter()
        await add(rag, files)
        return {"calls": len(stand_ins.calls), "seconds": time.perf_counter() - started}


async def growth(stand_ins, steps):
    async def own_cpu(work):
        started = time.process_time() - stand_ins.cpu
        await work
        stand_ins.calls.clear()
        return time.process_time() - stand_ins.cpu - started

    found = []
    async with opened(stand_ins) as rag:
        for files, probes in steps:
            await own_cpu(fill(rag, files))
            adds = [await own_cpu(add(rag, [probe])) for probe in probes]
            removes = [await own_cpu(rag.adelete_by_doc_id(probe)) for probe in probes]
            found.append({"add": median(adds), "remove": median(removes)})
    return found


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    task = json.load(sys.stdin)
    measure = {"tokens": tokens, "slots": slots, "growth": growth}[task.pop("measure")]
    print(json.dumps(asyncio.run(measure(StandIns(task.pop("tokenizer"), task.pop("latency", 0)), **task))))
