"""Office's formulas become LaTeX."""

import re
import unicodedata

from knowtree.documents.archive import Element, attribute, find, find_all, tag, value
from knowtree.shared.text import clean

_TEMPLATES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "stack": r"\genfrac{{}}{{}}{{0pt}}{{}}{{{num}}}{{{den}}}",
    "sSup": "{{{e}}}^{{{sup}}}",
    "sSub": "{{{e}}}_{{{sub}}}",
    "sSubSup": "{{{e}}}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "bar": r"\overline{{{e}}}",
    "func": r"{fName}\,{e}",
}
_SLOTS = ("e", "num", "den", "sub", "sup", "deg", "lim", "fName")
_OPERATORS = dict(zip("∑∏∫∬∮⋃⋂", "sum prod int iint oint bigcup bigcap".split(), strict=True))
_ACCENTS = dict(
    zip("\u0303\u0304\u0305\u0307\u0308\u20d7", "tilde bar bar dot ddot vec".split(), strict=True)
)
_SPECIAL = re.compile(r"[{}#%&_]")


def formula(element: Element) -> str:
    """Of an `oMath`, with its dollars."""
    text = " ".join(_latex(element).split())
    text = re.sub(r"(?<![\w}^_\]])\{(\w)\}(?=[_^])", r"\1", text).replace("[]{", "{").removesuffix("\\,")
    return f"${text}$" if text else ""


def _latex(element: Element | None) -> str:
    if element is None:
        return ""
    name = tag(element)
    if name == "t":  # italic letters have code points of their own
        text = unicodedata.normalize("NFKC", clean(element.text or "")).replace("\\", r"\backslash ")
        return _SPECIAL.sub(r"\\\g<0>", text).replace("$", r"\$")
    if name in _TEMPLATES:
        name = "stack" if value(element, "fPr/type") == "noBar" else name
        return _TEMPLATES[name].format_map({slot: _latex(find(element, slot)) for slot in _SLOTS})
    if name in ("m", "eqArr"):
        rows = [find_all(row, "e") for row in find_all(element, "mr")] or [
            [e] for e in find_all(element, "e")
        ]
        return (
            r"\begin{matrix}" + r" \\ ".join(" & ".join(map(_latex, row)) for row in rows) + r"\end{matrix}"
        )
    if name in ("nary", "acc", "d"):
        return _signed(element, name)
    return "".join(_latex(child) for child in element if not tag(child).endswith("Pr"))


def _signed(element: Element, name: str) -> str:
    """Those whose sign is a setting."""
    parts, sign = [_latex(e) for e in find_all(element, "e")], value(element, f"{name}Pr/chr")
    if name == "acc":
        return rf"\{_ACCENTS.get(sign, 'hat')}{{{''.join(parts)}}}"
    if name == "nary":
        ends = ((mark, _latex(find(element, end))) for mark, end in (("_", "sub"), ("^", "sup")))
        operator = rf"\{_OPERATORS[sign or '∫']}" if (sign or "∫") in _OPERATORS else sign
        return operator + "".join(f"{mark}{{{end}}}" for mark, end in ends if end) + " " + "".join(parts)
    opening, between, closing = (
        usual if (given := find(element, f"dPr/{key}")) is None else attribute(given, "val")
        for key, usual in (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
    )
    return _SPECIAL.sub(r"\\\g<0>", opening) + between.join(parts) + _SPECIAL.sub(r"\\\g<0>", closing)
