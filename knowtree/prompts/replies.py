"""Find the JSON in a reply, through reasoning, fences, chatter and unescaped LaTeX."""

import json
import re
from typing import TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from knowtree.shared.errors import BadReply, TooLong
from knowtree.shared.text import shorten, unwrap

Shape = TypeVar("Shape", bound=BaseModel)

_THINKING = re.compile(r"\A.*</(?:think|thinking|thought|reasoning)>(?=[^\"{}]*(?:\{|\Z))", re.DOTALL)
_STILL_THINKING = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>")
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[\\"/]|([A-Za-z]+|.))', re.DOTALL)
# LaTeX commands that JSON would read as a tab, a newline or a carriage return and some letters.
_LOOKS_LIKE_WHITE_SPACE = re.compile(
    r"t(?:au|heta|imes|op?|ext[a-z]*|ilde|anh?|frac|riangle[a-z]*|ag|herefore|iny|binom|r|t)"
    r"|n(?:abla|eq?|eg|u|ot|otin|i|leq|geq|mid|ewline|orm|exists|earrow|subseteq|olimits|onumber|parallel)"
    r"|r(?:ho|ight[a-z]*|angle|m|floor|ceil|[vV]ert|brace|brack|ef|times|ank)"
)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*(?:"|\\?\Z)', re.DOTALL)
_MAX_OBJECTS = 20
_MAX_REPAIRED = 50_000  # characters; repair is slow, and no good reply is longer


def read(reply: str, shape: type[Shape]) -> tuple[Shape, bool]:
    """The reply's last object of this shape, and whether it needed repair."""
    text = _ESCAPE.sub(_keep_latex, reply if reply.lstrip().startswith("{") else _THINKING.sub("", reply))
    if _STILL_THINKING.match(text):
        raise TooLong("the reply ends inside its reasoning")
    opening = re.compile(rf"""\{{\s*["']?(?:{"|".join(shape.model_fields)})["']?\s*:""")
    objects: list[str] = []
    start = 0
    while len(objects) < _MAX_OBJECTS and (
        found := opening.search(text, start) or (None if objects else re.search(r'\{\s*"', text))
    ):
        objects.append(_balanced(text, found.start()))
        start = found.start() + len(objects[-1])
    if not objects:
        raise BadReply(f"the reply holds no JSON: {shorten(unwrap(reply[:500]), 80)!r}")
    try:
        value, mended = _load(objects[-1])
        return shape.model_validate(value), mended or objects[-1] != reply.strip()
    except (ValidationError, ValueError, RecursionError) as error:
        raise BadReply(
            f"the reply's JSON has the wrong shape: {shorten(unwrap(reply[:500]), 80)!r}"
        ) from error


def _keep_latex(escape: re.Match[str]) -> str:
    r"""JSON reads \tau as a tab and "au", and \beta as a backspace and "eta", without complaint."""
    word = escape[1]
    if word is None or (word[0] in "tnr" and not _LOOKS_LIKE_WHITE_SPACE.fullmatch(word)):
        return escape[0]
    return "'" if word == "'" else "\\" + escape[0]


def _balanced(text: str, start: int) -> str:
    """The object that opens at `start`. One that never closes was cut off: it is not guessed at."""
    depth = 0
    for token in re.compile(f"{_STRING.pattern}|[{{}}]", re.DOTALL).finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return text[start : token.end()]
    raise TooLong("the reply was cut off")


def _load(text: str) -> tuple[object, bool]:
    try:
        # Numbers stay as written: an answer of 0.50 is not 0.5.
        return json.loads(text, strict=False, parse_float=str, parse_int=str), False
    except json.JSONDecodeError:
        if len(text) > _MAX_REPAIRED:
            raise
        return json_repair.loads(text, skip_json_loads=True), True
