"""Read the text that a PDF page carries, with where it stands and how it is set."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from knowtree.documents.pages.geometry import Box, Piece, is_level
from knowtree.documents.pages.lines import join, tidy
from knowtree.shared.text import clean

GAP = 0.8  # letters' heights: a wider one may part two cells or two columns

_BOLD = re.compile(rb"bold|-medi(?!um)|black|cmbx|sfbx|-bd|demi|heavy|[-,]b$|w[6-9]$", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|obli|cmti|-it$", re.IGNORECASE)
_TYPED = re.compile(rb"courier|mono(?!type)|monl|consol|menlo|cmtt|sftt", re.IGNORECASE)
# Ligatures, and the radicals that some fonts give for the Han characters that look the same.
_COMPATIBLE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_LOOKALIKES = str.maketrans(
    "\x02\xad\ufffe\xa0\uf0b7\uf0a7\uf06c\uf06e\uf0d8\uf0fc\uf076\uf075\uf0a8"
    "⺟⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳",
    "--- •••••••••母民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟",
)
_ACCENTS = dict(
    zip(
        map(ord, "`´ˆ˜¯˘˙¨˚ˇ¸"),
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327",
        strict=True,
    )
)
_STROKED, _INVISIBLE = raw.FPDF_TEXTRENDERMODE_FILL_STROKE, raw.FPDF_TEXTRENDERMODE_INVISIBLE


def _direct(function: Any, result: Any, *arguments: Any) -> Any:
    """With plain numbers for pointers. It is called for every character, and conversions add up."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result, ctypes.c_void_p, *arguments))


_code = _direct(raw.FPDFText_GetUnicode, ctypes.c_uint, ctypes.c_int)
_box = _direct(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_object = _direct(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_int)
_font = _direct(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_mode = _direct(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)


@dataclass(frozen=True)
class View:
    """A page as it is seen when its text is upright."""

    crop: tuple[float, float, float, float]
    turns: int
    """Quarter turns anticlockwise, from the file's axes to its text."""

    def boxes(self, corners: NDArray[Any]) -> NDArray[Any]:
        """From rows of two opposite corners in the file's axes, to rows of left, top, right and bottom."""
        left, bottom, right, top = self.crop
        x, y = corners[:, 0::2], corners[:, 1::2]
        edges = (x - left, top - y, right - x, y - bottom)
        across, down = edges[-self.turns % 4], edges[(1 - self.turns) % 4]
        return np.stack([across.min(1), down.min(1), across.max(1), down.max(1)], axis=1)

    @property
    def size(self) -> tuple[float, float]:
        _, _, width, height = self.boxes(np.array([self.crop]))[0].tolist()
        return width, height


class TextLayer:
    def __init__(self, layer: Any, crop: tuple[float, float, float, float], turns: int) -> None:
        """`turns` holds for a page with no text."""
        self._layer, self._handle = layer.raw, ctypes.cast(layer.raw, ctypes.c_void_p).value
        self._count = layer.count_chars()
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._styles: dict[int, list[bool]] = {}
        self.fonts: set[bytes] = set()
        """The names of those that `pieces` has met."""
        samples = range(0, self._count, self._count // 30 + 1)
        real = [n for n in samples if _code(self._handle, n) > 32]
        angles = Counter(round(self._slant_and_size(n)[0] / 90) % 4 for n in real)
        self.view = View(crop, max(angles, key=angles.__getitem__, default=turns))
        hidden = sum(_mode(_object(self._handle, n)) == _INVISIBLE for n in real)
        self.is_hidden = hidden > len(real) / 2
        """As a scanner's own reading of a picture is."""

    def pieces(self, rules: Sequence[Box], grounds: Sequence[Box]) -> list[Piece]:
        """White text with nothing behind it is left out: no reader sees it."""
        walls = [rule for rule in rules if not is_level(rule)]
        groups: list[list[Piece]] = []
        for run, parted in self._runs(walls):
            if self._is_white(run.drawn) and not any(ground.holds(run) for ground in grounds):
                continue
            last = groups[-1][-1] if groups else run
            size = max(last.size, run.size)
            level = abs(last.y - run.y) < 0.65 * size
            if groups and level and not parted and -size < run.left - last.right < GAP * size:
                groups[-1].append(run)
            else:
                groups.append([run])
        width, height = self.view.size
        pieces = [piece for piece in map(join, groups) if 0 <= piece.x <= width and 0 <= piece.y <= height]
        for piece in pieces:
            piece.text = tidy(piece.text)
        return [piece for piece in pieces if piece.text]

    def _runs(self, walls: Sequence[Box]) -> Iterator[tuple[Piece, bool]]:
        """Stretches in one font on one baseline, each with whether a rule parts it from the one before."""
        handles, indexes = repeat(self._handle), range(self._count)
        codes = np.fromiter(map(_code, handles, indexes), np.uint32, self._count)
        codes[(codes > 0x10FFFF) | (codes == 0) | ((codes < 32) & ~np.isin(codes, (2, 9, 10, 13)))] = 0xFFFD
        inked = np.flatnonzero(~np.isin(codes, (9, 10, 13, 32, 0xA0, 0x3000)))
        if not len(inked):
            return
        corners = np.zeros((len(inked), 4), np.float32)
        places = inked.tolist()
        list(map(_box, handles, places, range(corners.ctypes.data, corners.ctypes.data + corners.nbytes, 16)))
        objects = list(map(_object, handles, places))
        fonts = {one: _font(one) or 0 for one in set(objects)}
        boxes = self.view.boxes(np.nan_to_num(corners))
        if (kept := _put_on_accents(codes, inked, boxes)) is not None:
            boxes, places = boxes[kept], inked[kept].tolist()
            objects = list(compress(objects, kept))
        left, top, right, bottom = boxes.T
        heights, gaps = (bottom - top)[1:], left[1:] - right[:-1]
        # The library guesses at spaces, and now and then puts one between letters that touch.
        for n in np.flatnonzero((np.diff(places) == 2) & (np.abs(gaps) < 0.005 * heights)).tolist():
            if raw.FPDFText_IsGenerated(self._layer, places[n] + 1):
                codes[places[n] + 1] = 0x200B
        parted = _walled((left + right) / 2, (top + bottom) / 2, walls)
        breaks = parted | (gaps > 0.35 * heights) | (gaps < -heights)
        breaks |= np.abs(np.diff(bottom)) + np.abs(np.diff(top)) > 0.08 * heights
        breaks |= np.diff(np.array([fonts[one] for one in objects], np.int64)) != 0
        starts = [0, *(np.flatnonzero(breaks) + 1).tolist()]
        lefts, rights = (
            np.minimum.reduceat(left, starts).tolist(),
            np.maximum.reduceat(right, starts).tolist(),
        )
        text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        places.append(self._count)
        sideways: list[int] = []
        for n, (start, end) in enumerate(pairwise([*starts, len(boxes)])):
            slant, size = self._slant_and_size(places[start])
            slant = (slant - 90 * self.view.turns + 180) % 360 - 180
            if abs(slant) > 10:  # a watermark lies across the page, and a name may stand on end
                sideways += range(start, end) if abs(abs(slant) - 90) < 10 else ()
            elif words := _readable(text[places[start] : places[end]]):
                size = (
                    size
                    if 0.3 < size / max(bottom[start] - top[start], 0.1) < 3
                    else bottom[start] - top[start]
                )
                base, style = (
                    self._baseline(places[start]),
                    self._style(objects[start], fonts[objects[start]]),
                )
                box = (lefts[n], base - 0.8 * size, rights[n], base + 0.2 * size)
                yield (
                    Piece(*box, words, max(float(size), 0.1), *style, places[start]),
                    start > 0 and parted[start - 1],
                )
        level = np.delete(boxes, sideways, axis=0)
        for piece in self._on_end(sideways, places, boxes, text) if sideways and len(level) else ():
            if level[:, 0].min() - piece.size < piece.x < level[:, 2].max() + piece.size:  # or it is a stamp
                yield piece, True

    def _on_end(
        self, sideways: Sequence[int], places: Sequence[int], boxes: NDArray[Any], text: str
    ) -> Iterator[Piece]:
        """Lines that stand on end side by side are one label, which takes a letter's place at its foot."""
        middles, size = (
            (boxes[:, 0] + boxes[:, 2]) / 2,
            float(np.median(boxes[sideways, 2] - boxes[sideways, 0])),
        )
        steps = (np.abs(np.diff(middles[sideways])) / max(size, 0.1)).tolist()
        starts = [
            0,
            *(n for n, step in enumerate(steps, 1) if step > 1.6 or sideways[n] > sideways[n - 1] + 1),
        ]
        for start, end in pairwise([*starts, len(sideways)]):
            lines = (
                " " * (n > start and steps[n - 1] > 0.6) + text[places[at] : places[at + 1]]
                for n, at in enumerate(sideways[start:end], start)
            )
            own = sideways[start:end]
            x, foot = float(middles[own].mean()), float(boxes[own, 3].max())
            if words := _readable("".join(lines)):
                yield Piece(
                    x - size / 2, foot - size, x + size / 2, foot, words, max(size, 0.1), drawn=places[own[0]]
                )

    def _slant_and_size(self, index: int) -> tuple[float, float]:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._layer, index, matrix)
        size = raw.FPDFText_GetFontSize(self._layer, index)
        stretch = math.hypot(matrix.a, matrix.b) or 1
        height = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / stretch
        return math.degrees(math.atan2(matrix.b, matrix.a)) + 180 * (size < 0), height

    def _is_white(self, index: int) -> bool:
        red, green, blue, _ = self._colour
        known = raw.FPDFText_GetFillColor(self._layer, index, *self._colour)
        return bool(known) and red.value == green.value == blue.value == 255 and not self.is_hidden

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._layer, index, x, y)
        left, bottom, right, top = self.view.crop
        return (top - y.value, x.value - left, y.value - bottom, right - x.value)[self.view.turns]

    def _style(self, text_object: int, font: int) -> tuple[bool, bool, bool]:
        if font not in self._styles:
            handle, name = ctypes.cast(font, raw.FPDF_FONT), ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(handle, name, len(name))
            self.fonts.add(name.value)
            self._styles[font] = [bool(mark.search(name.value)) for mark in (_BOLD, _ITALIC, _TYPED)]
        bold, italic, typed = self._styles[font]
        return bold or _mode(text_object) == _STROKED, italic, typed


def _put_on_accents(
    codes: NDArray[Any], inked: NDArray[Any], boxes: NDArray[Any]
) -> NDArray[np.bool_] | None:
    """TeX draws é as an e with ´ over it. This changes `codes`, and returns which of `inked` are left."""
    accents = np.flatnonzero(np.isin(codes[inked], list(_ACCENTS)))
    kept = np.ones(len(inked), bool)
    for n in accents[:200]:
        x, y = boxes[n, 0::2].mean(), boxes[n, 1::2].mean()
        under = (boxes[:, 0] < x) & (x < boxes[:, 2]) & (boxes[:, 1] - 3 < y) & (y < boxes[:, 3])
        for place in inked[under]:
            letter = unicodedata.normalize(
                "NFC", chr(codes[place]).replace("ı", "i") + _ACCENTS[codes[inked[n]]]
            )
            if len(letter) == 1 and letter.isalpha():
                codes[place], codes[inked[n]], kept[n] = ord(letter), 0x200B, False
                break
    return None if kept.all() else kept


def _walled(x: NDArray[Any], y: NDArray[Any], walls: Sequence[Box]) -> NDArray[np.bool_]:
    """Whether a rule stands between each letter and the next."""
    found = np.zeros(len(x) - 1, bool)
    for wall in walls[:400]:
        found |= (x[:-1] < wall.x) & (wall.x < x[1:]) & (wall.top < y[1:]) & (y[1:] < wall.bottom)
    return found


def _readable(text: str) -> str:
    text = text.replace("\r\n", "")
    if not text.isascii() or not text.isprintable():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LOOKALIKES)
        text = clean(_COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))
    return text if text.strip() else ""
