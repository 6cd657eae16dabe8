"""A base model and how to train on it. `recipes/` holds the ones that ship."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from knowtree.documents.parsed import decode
from knowtree.library.files import reading
from knowtree.shared.errors import BadDocument, UsageError

SHIPPED = Path(__file__).with_name("recipes")


class _Table(BaseModel, extra="forbid", frozen=True):
    pass


class Lora(_Table):
    rank: PositiveInt
    targets: str
    """A regular expression over the names of the model's modules."""


class Sft(_Table):
    rate: PositiveFloat
    epochs: PositiveFloat
    batch: PositiveInt
    accumulation: PositiveInt


class Grpo(_Table):
    rate: PositiveFloat
    steps: PositiveInt
    generations: int = Field(ge=2)
    chunks_per_step: PositiveInt
    batch: PositiveInt


class Recipe(_Table):
    base: str
    context: PositiveInt
    """An example with more tokens is left out, since one that was cut short would teach cut-off JSON."""
    reply_tokens: PositiveInt
    lora: Lora
    sft: Sft
    grpo: Grpo

    @classmethod
    def load(cls, name: str) -> Self:
        """By a shipped recipe's name, or a TOML file's path."""
        shipped = {path.stem: path for path in SHIPPED.glob("*.toml")}
        if name not in shipped and not name.endswith(".toml"):
            raise UsageError(f"a recipe is a .toml file, or one of {', '.join(sorted(shipped))}")
        with reading(shipped.get(name, Path(name))) as file:
            try:
                recipe = cls.model_validate(tomllib.loads(decode(file.read())))
            except tomllib.TOMLDecodeError as error:
                raise BadDocument(str(error)) from None
            except ValidationError as error:
                fault = error.errors()[0]
                raise BadDocument(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
            if recipe.grpo.generations * recipe.grpo.chunks_per_step % recipe.grpo.batch:
                raise BadDocument("grpo.batch must divide generations times chunks_per_step")
            return recipe
