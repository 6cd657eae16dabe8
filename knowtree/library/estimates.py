"""What adding a document would cost. It is read and cut into chunks, and nothing is stored."""

from dataclasses import replace

from knowtree.library.sources import Upload
from knowtree.prompts import extraction
from knowtree.shared.changes import Estimate
from knowtree.shared.errors import BadDocument
from knowtree.shared.reports import Refusal, Stage
from knowtree.shared.settings import Role
from knowtree.shared.text import count_tokens
from knowtree.shared.types import Chunk
from knowtree.store import chunks, triples
from knowtree.store.bases import Base
from knowtree.workers.context import Context
from knowtree.workers.extract import recipe_of
from knowtree.workers.parse import read

# What a model will write is not known beforehand. These are the simulated model's rates: docs/performance.md.
CARDS_PER_TOKEN = 9 / 1000
OUTPUT_PER_CARD = 102
JUDGING_PER_CARD = (0.14, 184, 14)  # calls, prompt tokens and output tokens
PAIRWISE_PER_CARD = (3.2, 690, 19)


def estimate(context: Context, base: Base, upload: Upload) -> Estimate:
    upload.content.seek(0)
    try:
        _, outline, pieces = read(upload.content.read(), upload.format, upload.title)
    except BadDocument as error:
        return Estimate(refused=(Refusal(upload.name, str(error)),))
    found = Estimate(1, sum(piece.tokens for piece in pieces), len(pieces))
    if not upload.cards:
        return found
    with context.database.read() as transaction:
        outline = replace(outline, relations=triples.relations(transaction, base.id))
        extractor = context.models.extractor_identity(outline.relations)
        new = [
            p
            for p in pieces
            if not chunks.made_by(transaction, base.tenant_id, recipe_of(extractor, outline, p))
        ]
    asked = [(piece, tokens) for piece in new if not piece.given and (tokens := _citable_tokens(piece))]
    written = CARDS_PER_TOKEN * sum(tokens for _, tokens in asked)
    cards = written + sum(len(piece.given) for piece in new)

    found += Estimate(new_chunks=len(new))
    if Stage.EXTRACT in context.chat_models():
        prompts = sum(count_tokens(extraction.request(outline, piece).text) for piece, _ in asked)
        found += _calls(context, "extract", len(asked), prompts, OUTPUT_PER_CARD * written)
    if Stage.JUDGE in context.chat_models():
        rates = PAIRWISE_PER_CARD if context.settings.judging == "pairwise" else JUDGING_PER_CARD
        found += _calls(context, "judge", *(rate * cards for rate in rates))
    return found


def _citable_tokens(chunk: Chunk) -> int:
    return sum(count_tokens(sentence.text) for sentence in chunk.sentences if sentence.citable)


def _calls(context: Context, role: Role, calls: float, prompt: float, output: float) -> Estimate:
    tokens = round(prompt), round(output)
    cost = context.settings.cost(role, *tokens)
    return Estimate(model_calls=round(calls), prompt_tokens=tokens[0], output_tokens=tokens[1], cost=cost)
