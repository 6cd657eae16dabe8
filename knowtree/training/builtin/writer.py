"""Train the question writer: a LoRA adapter, on the questions that keep to their sentence's words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from knowtree.models import hub
from knowtree.models.builtin import grounding
from knowtree.models.builtin.writer import SCALE, prompt
from knowtree.shared.errors import BadDocument
from knowtree.shared.settings import Settings
from knowtree.shared.text import count_words
from knowtree.training import runs
from knowtree.training.labelled import Labelled, labelled_sentences
from knowtree.training.record import Record, fingerprints, kept_aside

RANK, RATE, BATCH = 8, 1e-3, 16
ENOUGH, FULL = 0.3, 0.55  # shares of its sentence that a question keeps
ASIDE = 0.02
# The encoder's first six layers are left alone, so that no gradient passes through them.
_LAYERS = r"(encoder\.block\.([6-9]|1\d)|decoder\.block\.\d+)\..*\.(q|k|v|o|wi_0|wi_1|wo)"


def examples(sentence: Labelled) -> Iterator[tuple[str, str]]:
    """Prompts with their questions. Serving asks for full questions, so those come twice."""
    if sentence.language != "en" or count_words(sentence.text) > 60:
        return
    text = sentence.text[0].upper() + sentence.text[1:]
    for asked in sentence.asked:
        answer = text[asked.start : asked.end]
        question = f"{asked.question[:1].upper()}{asked.question[1:].rstrip('?. ')}?"
        kept, words = grounding.coverage(question, text, answer), grounding.content(question)
        if (
            kept >= ENOUGH
            and len(words) >= 3
            and count_words(answer) <= 20
            and not set(grounding.content(answer)) <= set(words)
            and not grounding.added(question, f"{sentence.title} {text}")
            and not grounding.leans(question)
        ):
            example = prompt(sentence.title[:60], text, answer, full=kept >= FULL), question
            yield from [example] * (2 if kept >= FULL else 1)


def train(files: Sequence[Path], out: Path, steps: int | None = None) -> Record:
    from peft import LoraConfig, get_peft_model
    from transformers import DataCollatorForSeq2Seq, Trainer, TrainingArguments, set_seed

    base = Settings.load().writer
    tokenizer = hub.load("AutoTokenizer", base)
    sides: tuple[list[dict[str, list[int]]], ...] = ([], [])
    for sentence in labelled_sentences(files):
        for source, question in examples(sentence):
            example = dict(tokenizer(source, text_target=question))
            if tokenizer.unk_token_id not in example["labels"]:
                sides[kept_aside(sentence.title, ASIDE)].append(example)
    if not sides[0]:
        raise BadDocument("the files hold no English question that keeps to its sentence's words")

    set_seed(runs.SEED)
    model = hub.load("AutoModelForSeq2SeqLM", base, dropout_rate=0.0)
    config = LoraConfig(task_type="SEQ_2_SEQ_LM", r=RANK, lora_alpha=SCALE * RANK, target_modules=_LAYERS)
    trainer = Trainer(
        get_peft_model(model, config),
        TrainingArguments(
            **runs.arguments(out, [fingerprints(files), base, steps], save_steps=50),
            per_device_train_batch_size=BATCH,
            learning_rate=RATE,
            warmup_steps=10,
            num_train_epochs=1,
            max_steps=steps or -1,
            train_sampling_strategy="group_by_length",
        ),
        data_collator=DataCollatorForSeq2Seq(tokenizer),
        train_dataset=sides[0],
    )

    def scored() -> dict[str, float]:
        return {"loss": round(trainer.evaluate(sides[1])["eval_loss"], 3)} if sides[1] else {}

    before = scored()
    runs.train(trainer)
    scores = {"before": before, "after": scored()}
    trainer.model.half().save_pretrained(out)
    runs.finish(out)
    return Record(
        task="writer",
        base=base,
        data=fingerprints(files),
        counts={"examples": len(sides[0]), "kept aside": len(sides[1]), "steps": trainer.state.global_step},
        settings={"rank": RANK, "rate": RATE, "batch": BATCH},
        scores=scores,
    ).save(out)
