"""Keep a spreadsheet from running a cell as a formula, and take that guard off again."""

import re

_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]")


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
