"""One request to a chat model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

Schema = Mapping[str, Any]


@dataclass(frozen=True)
class Request:
    instructions: str
    """The same for every request of its kind, and sent first, so that a server can cache it."""
    content: str
    schema: Schema
    max_tokens: int
    context: str = ""
    """Helpful, but left out of the reply cache's key."""

    @property
    def text(self) -> str:
        # One user message: Gemma's chat template has no system role.
        return "\n\n".join(part for part in (self.instructions, self.context, self.content) if part)


@cache
def template(name: str) -> str:
    return files("knowtree.prompts").joinpath("templates", f"{name}.txt").read_text("utf-8").strip()


def object_of(**properties: Schema) -> Schema:
    """Schemas are written out flat: some servers support neither references nor optional fields."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


STRING: Schema = {"type": "string"}
NUMBERS = array_of({"type": "integer"})
