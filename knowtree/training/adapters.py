"""`knowtree train sft` and `grpo`: LoRA adapters that vLLM loads, each with its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from knowtree.evaluation.reviewers import Reviewer
from knowtree.training import examples, runs
from knowtree.training.examples import Example, ExtractExample, JudgeExample, in_both_orders, prompt_of
from knowtree.training.recipe import Recipe
from knowtree.training.record import Record, fingerprints
from knowtree.training.rewards import INVALID, rewards
from knowtree.training.student import Student


@dataclass(frozen=True)
class Run:
    data: Path
    out: Path
    recipe: Recipe
    reviewer: Reviewer
    steps: int | None = None
    scored: int = 64
    """How many of the examples that were kept aside are scored, before and after."""

    def sft(self, task: str) -> Record:
        """Only the reply counts, each token alike: a mean per example would favour empty replies."""
        found: Sequence[Any] = (
            examples.load(self.data, ExtractExample)
            if task == "extract"
            else in_both_orders(examples.load(self.data, JudgeExample))
        )
        student, settings = Student(self.recipe), self.recipe.sft
        learned, aside = student.split(found)
        data = fingerprints([self.data / learned[0].FILE])
        rows = [
            {"prompt": prompt_of(one), "completion": [{"role": "assistant", "content": one.reply}]}
            for one in learned
        ]
        config = SFTConfig(
            **self._arguments(data, save_steps=50),
            learning_rate=settings.rate,
            warmup_steps=0.05,
            num_train_epochs=settings.epochs,
            max_steps=self.steps or -1,
            per_device_train_batch_size=settings.batch,
            gradient_accumulation_steps=settings.accumulation,
            max_length=None,
            completion_only_loss=True,
        )
        trainer = SFTTrainer(
            student.model, config, train_dataset=Dataset.from_list(rows), processing_class=student.tokenizer
        )
        return self._train(f"sft {task}", trainer, student, data, len(found), learned, aside)

    def grpo(self, adapter: Path) -> Record:
        found = examples.load(self.data, ExtractExample)
        student, settings = Student(self.recipe, adapter), self.recipe.grpo
        learned, aside = student.split(found)
        data = fingerprints([self.data / ExtractExample.FILE, adapter / "adapter_model.safetensors"])

        def reward(completions: list[list[dict[str, str]]], example: list[int], **_: object) -> list[float]:
            replies = [
                (chat[-1]["content"], learned[n]) for chat, n in zip(completions, example, strict=True)
            ]
            earned = self.reviewer.each(lambda reply: rewards(*reply, self.reviewer), replies)
            return [one.total if one else INVALID for one in earned]

        config = GRPOConfig(
            **self._arguments(data, save_steps=10),
            learning_rate=settings.rate,
            max_steps=self.steps or settings.steps,
            num_generations=settings.generations,
            per_device_train_batch_size=settings.batch,
            gradient_accumulation_steps=settings.generations * settings.chunks_per_step // settings.batch,
            max_completion_length=self.recipe.reply_tokens,
            temperature=0.8,
            loss_type="dapo",  # per token, as in SFT
        )
        rows = [{"prompt": prompt_of(one), "example": n} for n, one in enumerate(learned)]
        trainer = GRPOTrainer(
            student.model, reward, config, Dataset.from_list(rows), processing_class=student.tokenizer
        )
        return self._train("grpo extract", trainer, student, data, len(found), learned, aside)

    def _arguments(self, data: dict[str, str], save_steps: int) -> dict[str, Any]:
        return runs.arguments(self.out, [data, self.recipe.model_dump(), self.steps], save_steps)

    def _train(
        self,
        task: str,
        trainer: Any,
        student: Student,
        data: dict[str, str],
        offered: int,
        learned: Sequence[Example],
        aside: Sequence[Example],
    ) -> Record:
        unseen = aside[: self.scored]
        before = student.scores(unseen, self.reviewer)
        runs.train(trainer)
        record = Record(
            task=task,
            base=self.recipe.base,
            data=data,
            counts={
                "examples": len(learned),
                "too long": offered - len(learned) - len(aside),
                "scored": len(unseen),
                "steps": trainer.state.global_step,
            },
            settings=self.recipe.model_dump(exclude={"base"}) | {"reviewer": self.reviewer.name},
        )
        if trainer.is_world_process_zero():
            student.model.save_pretrained(self.out)
            record.scores = {"before": before, "after": student.scores(unseen, self.reviewer)}
            record.save(self.out)
            runs.finish(self.out)
        return record
