"""Function words, and the language of a text as they reveal it."""

import re
from collections import Counter

from knowtree.shared.text import HAN, MATH

_FUNCTION_WORDS = {
    "en": """a about above after again against all also although am among an and another any are as at
        be because been before being below between both but by can cannot could did do does doing done
        during each either else every few for from had has have having he her here hers him his how
        however i if in into is it its itself just many may me might more most much must my neither no
        nor not of off on once one only onto or other others our out over own per same s shall she should
        since so some such t than that the their them themselves then there therefore these they this
        those though through thus to too under until up upon us very via was we were what when where
        whereas whether which while who whom whose why will with within without would yet you your""",
    "zh": """的 地 得 了 着 过 是 在 有 和 与 及 或 而 且 并 但 也 都 就 还 又 才 很 更 最 把 被 将 对 从 向
        于 为 以 由 其 之 所 等 这 那 该 此 它 他 她 们 我 你 个 种 些 吗 呢 吧 啊 会 能 可 要 需 须 应 时 中
        里 来 到 给 让 使 用 不 没 无 未 非 哪 谁 何 几 多 什么 怎么 怎样 如何 为什么 为何 哪里 哪儿 哪个 哪些
        哪种 多少 多久 何时 是否 能否 我们 你们 他们 它们 一个 一种 一些 这个 这些 这种 这样 那个 那些 可以
        可能 能够 应该 应当 必须 需要 因为 所以 因此 如果 那么 但是 然而 而且 并且 或者 以及 对于 关于 通过
        进行 其中 没有 不是 就是 时候 为了 由于 已经 一般 通常 非常""",
    "de": """aber als am an auch auf aus bei bis das dass dem den der des die durch ein eine einem einen
        einer eines er es für hat haben im in ist kann mit nach nicht oder sich sie sind über um und vom
        von vor war waren was werden wie wird wurde wurden zu zum zur""",
    "fr": """à au aux avec ce ces cette d dans de des du elle en est et été être il ils l la le les leur
        mais ne ont ou par pas plus pour qu que qui sa se ses son sont sur un une""",
    "es": """a al como con de del el en entre es esta este fue ha la las lo los más no o para pero por que
        qué se sin sobre son su sus un una y""",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}

_LETTERS = re.compile(rf"[^\W\d_{HAN}]+")
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(r"[\u3040-\u30ff]")


def detect(text: str) -> str:
    """One of the keys of `FUNCTION_WORDS`, or "" for any other language."""
    text = MATH.sub(" ", text)
    words = Counter(_LETTERS.findall(text.lower()))
    if _KANA.search(text):
        return ""
    if len(_HAN.findall(text)) > words.total() / 2:
        return "zh"
    votes = {
        language: sum(words[word] for word in known & words.keys())
        for language, known in FUNCTION_WORDS.items()
    }
    best = max(votes, key=votes.__getitem__)
    if votes[best] >= words.total() / 6:
        return best
    return "en" if votes["en"] == votes[best] and all(map(str.isascii, words)) else ""
