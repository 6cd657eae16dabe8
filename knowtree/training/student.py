"""The model in training: its adapter, its examples, and its scores on those that were kept aside."""

import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from knowtree.evaluation.reviewers import Reviewer
from knowtree.models import hub
from knowtree.prompts.judging import PairReply
from knowtree.shared.batches import batches
from knowtree.shared.errors import BadDocument, UsageError
from knowtree.shared.types import Relation
from knowtree.training import runs
from knowtree.training.examples import E, Example, ExtractExample, JudgeExample, prompt_of
from knowtree.training.recipe import Recipe
from knowtree.training.record import kept_aside
from knowtree.training.rewards import INVALID, rewards, strictly

ASIDE = 0.1  # of the documents
VERDICT_TOKENS = 16
AT_ONCE = 16

log = logging.getLogger(__name__)


class Student:
    def __init__(self, recipe: Recipe, adapter: Path | None = None) -> None:
        """With a new adapter, which changes nothing yet, or with a trained one to go on from."""
        import torch
        from peft import LoraConfig, PeftModel, get_peft_model
        from transformers import set_seed

        if adapter and not (adapter / "adapter_config.json").is_file():
            raise UsageError(f"{adapter} holds no adapter; `knowtree train sft` makes one")
        set_seed(runs.SEED)
        self.recipe, self.tokenizer = recipe, hub.load("AutoTokenizer", recipe.base)
        half = runs.uses_bf16()
        base = hub.load("AutoModelForCausalLM", recipe.base, dtype=torch.bfloat16 if half else torch.float32)
        rank, targets = recipe.lora.rank, recipe.lora.targets
        config = LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules=targets)
        try:
            self.model: Any = (
                PeftModel.from_pretrained(base, adapter, is_trainable=True)
                if adapter
                else get_peft_model(base, config)
            )
        except (ValueError, RuntimeError) as error:
            raise UsageError(f"the adapter does not fit {recipe.base}: {str(error)[:200]}") from error

    def split(self, examples: Sequence[E]) -> tuple[list[E], list[E]]:
        """Those to learn from, and those to score on. Ones that do not fit the context are in neither."""
        sides: tuple[list[E], list[E]] = ([], [])
        for example in filter(self._fits, examples):
            sides[kept_aside(example.document, ASIDE)].append(example)
        if not sides[0]:
            raise BadDocument(
                f"of {len(examples)} examples, none is left to learn from: {len(sides[1])} are kept aside,"
                f" and the rest are longer than the recipe's context of {self.recipe.context} tokens"
            )
        random.Random(runs.SEED).shuffle(sides[1])
        return sides

    def scores(self, examples: Sequence[Example], reviewer: Reviewer) -> dict[str, float]:
        """Of greedy replies with no grammar to help them."""
        if not examples:
            return {}
        log.info("scoring on %d examples that were kept aside", len(examples))
        extractions = [one for one in examples if isinstance(one, ExtractExample)]
        verdicts = [one for one in examples if isinstance(one, JudgeExample)]
        found = (
            self._extraction_scores(extractions, reviewer) if extractions else self._judge_scores(verdicts)
        )
        return {name: round(fmean(values), 3) for name, values in found.items() if values}

    def _fits(self, example: Example) -> bool:
        chat = [*prompt_of(example), {"role": "assistant", "content": example.reply}]
        return len(self.tokenizer.apply_chat_template(chat)["input_ids"]) <= self.recipe.context

    def _extraction_scores(
        self, examples: Sequence[ExtractExample], reviewer: Reviewer
    ) -> dict[str, list[float]]:
        replies = zip(self._replies(examples, self.recipe.reply_tokens), examples, strict=True)
        found = reviewer.each(lambda pair: rewards(*pair, reviewer), list(replies))
        return {
            "invalid JSON": [one is None for one in found],
            "reward": [one.total if one else INVALID for one in found],
            **{
                part: [getattr(one, part) if one else 0 for one in found]
                for part in ("recall", "accuracy", "structure")
            },
        }

    def _judge_scores(self, examples: Sequence[JudgeExample]) -> dict[str, list[float]]:
        replies = [strictly(text, PairReply) for text in self._replies(examples, VERDICT_TOKENS)]
        pairs = [
            (reply and reply.relation, one.relation) for reply, one in zip(replies, examples, strict=True)
        ]
        return {
            "invalid JSON": [reply is None for reply in replies],
            "accuracy": [said is right for said, right in pairs],
            "same precision": [right is Relation.SAME for said, right in pairs if said is Relation.SAME],
            "same recall": [said is Relation.SAME for said, right in pairs if right is Relation.SAME],
        }

    def _replies(self, examples: Sequence[Example], most: int) -> Iterator[str]:
        self.model.eval()
        for batch in batches(examples, AT_ONCE):
            inputs = self.tokenizer.apply_chat_template(
                list(map(prompt_of, batch)),
                add_generation_prompt=True,
                padding=True,
                return_tensors="pt",
                tokenizer_kwargs={"padding_side": "left"},
            ).to(self.model.device)
            output = self.model.generate(**inputs, max_new_tokens=most, do_sample=False, use_cache=True)
            yield from self.tokenizer.batch_decode(
                output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
            )
