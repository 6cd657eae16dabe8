"""Write a file's text as Markdown, so that none of it is taken for markup."""

from collections.abc import Sequence

from knowtree.shared.text import unwrap


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    width = max(map(len, rows))
    cells = [[unwrap(cell).replace("|", r"\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], ["---"] * width, *cells[1:]))
