"""Parameters that several routes take. Text is checked here, before a database can refuse it."""

from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator, Field

from knowtree.library.backend import MAX_NUMBER, MAX_PAGE
from knowtree.library.sources import MAX_NAME, checked_name

Name = Annotated[
    str, Field(min_length=1, max_length=MAX_NAME), AfterValidator(lambda name: checked_name(name, "a name"))
]
Id = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]
Number = Annotated[int, Field(ge=1, le=MAX_NUMBER)]

After = Annotated[Name | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
PAGE = 100
