"""`knowtree train data`: gather examples, curate them, and write them with their record."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from knowtree.evaluation.material import Material
from knowtree.models.embedder import Embedder
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import digest
from knowtree.training import curation, examples, sources
from knowtree.training.examples import ExtractExample, JudgeExample
from knowtree.training.record import Record, fingerprints
from knowtree.training.teacher import Teacher


def build(
    out: Path,
    files: Sequence[Path],
    documents: Sequence[Material],
    embedder: Embedder,
    teacher: Teacher | None = None,
    empty_share: float = 0.1,
) -> Record:
    """A teacher reads every chunk anew. What people labelled as pairs, or merged and split, outranks it."""
    chunks = [*sources.labelled_chunks(files), *sources.stored_chunks(documents, extracted=not teacher)]
    labelled = [*sources.labelled_pairs(files), *sources.corrections(documents)]
    taught = teacher.extractions(chunks) if teacher else chunks
    repaired = list(map(curation.with_sound_topics, taught))
    verdicts = teacher.verdicts(repaired, embedder) if teacher else sources.stored_verdicts(documents)
    extract = curation.with_few_empty(repaired, empty_share)
    judge = curation.each_pair_once([*verdicts, *labelled])
    if not extract and not judge:
        why = "the teacher gave no reply that passed review" if teacher else "there are no cards and no pairs"
        raise BadDocument(f"nothing to learn from: {why}")

    record = Record(
        task="data",
        data=fingerprints(files) | {one.trace.name: digest(one.trace.text) for one in documents},
        counts={
            "chunks": len(extract),
            "cards": sum(len(example.drafts) for example in extract),
            "empty chunks dropped": len(repaired) - len(extract),
            **(teacher.counts if teacher else {}),
            **Counter(f"{example.relation} pairs" for example in judge),
        },
        settings={"empty share": empty_share},
    )
    if teacher:
        record.settings |= {"teacher": teacher.ask.model, "reviewer": teacher.reviewer.name}
        record.settings |= {"samples": teacher.samples}
        record.counts |= {
            "prompt tokens": teacher.ask.prompt_tokens,
            "output tokens": teacher.ask.output_tokens,
        }
    examples.save(out / ExtractExample.FILE, extract)
    examples.save(out / JudgeExample.FILE, judge)
    return record.save(out)
