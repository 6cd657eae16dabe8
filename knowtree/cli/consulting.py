"""The options by which `train`, `eval` and `explain` name a reviewer or a teacher."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from knowtree.evaluation.reviewers import Reviewer
    from knowtree.models.consultant import Consultant

Model = Annotated[
    str | None,
    typer.Option("--reviewer", metavar="MODEL", help="The chat model that reviews. [default: word overlap]"),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--reviewer-url",
        metavar="URL",
        help="Its server, whose key is KNOWTREE_REVIEWER_KEY. [default: KNOWTREE_MODEL_URL]",
    ),
]


@contextmanager
def opened(
    role: str, model: str | None, url: str | None, cache: Path | None = None
) -> Iterator["Consultant | None"]:
    import os

    from knowtree.models.consultant import Consultant
    from knowtree.shared.errors import UsageError
    from knowtree.shared.settings import Settings

    if model is None:
        if url:
            raise UsageError(f"--{role}-url needs --{role} MODEL")
        yield None
        return
    key = os.environ.get(f"KNOWTREE_{role.upper()}_KEY")
    with closing(Consultant.at(Settings.load(), model, url, key, cache)) as consultant:
        yield consultant


@contextmanager
def reviewer(model: str | None, url: str | None, cache: Path | None = None) -> Iterator["Reviewer"]:
    from knowtree.evaluation.reviewers import ChatReviewer, WordReviewer

    with opened("reviewer", model, url, cache) as consultant:
        yield ChatReviewer(consultant) if consultant else WordReviewer()
