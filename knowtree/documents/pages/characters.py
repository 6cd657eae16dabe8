"""A PDF page's characters as PDFium gives them, in arrays."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from knowtree.documents import symbols
from knowtree.documents.pages.view import View
from knowtree.shared.text import clean

MAX_ACCENTS = 200

_SPACES = (9, 10, 13, 32, 0xA0, 0x3000)
_LINE_END_HYPHEN, _UNKNOWN, _DROPPED = 2, 0xFFFD, 0x200B
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", strict=True)
)
# Ligatures, and the radicals that some fonts give for the Han characters that look the same.
_COMPATIBLE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_LOOKALIKES = symbols.BULLETS | str.maketrans(
    "\x02\xad\ufffe\xa0⺟⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳",
    "--- 母民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟",
)
_BOLD = re.compile(r"bold|-medi(?!um)|black|cmbx|sfbx|-bd|demi|heavy|[-,]b$|w[6-9]$")
_ITALIC = re.compile(r"ital|obli|cmti|-it$")
_TYPED = re.compile(r"courier|mono(?!type)|monl|consol|menlo|cmtt|sftt")


def _direct(function: Any, result: Any, *arguments: Any) -> Any:
    """With plain numbers for pointers. It is called for every character, and conversions add up."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result, ctypes.c_void_p, *arguments))


_code = _direct(raw.FPDFText_GetUnicode, ctypes.c_uint, ctypes.c_int)
_box = _direct(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_object = _direct(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_int)
_font = _direct(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_mode = _direct(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)


@dataclass(frozen=True)
class Font:
    name: str

    @cached_property
    def style(self) -> tuple[bool, ...]:
        """Whether it is bold, italic, and a typewriter's."""
        return tuple(bool(mark.search(self.name)) for mark in (_BOLD, _ITALIC, _TYPED))


class Characters:
    """Those that have ink, numbered in the order in which they are drawn."""

    def __init__(self, layer: Any, crop: tuple[float, float, float, float], turns: int) -> None:
        """`turns` holds for a page with no text."""
        self._layer, self._colour = layer.raw, [ctypes.c_uint() for _ in range(4)]
        handles, count = repeat(ctypes.cast(layer.raw, ctypes.c_void_p).value), layer.count_chars()
        codes = np.fromiter(map(_code, handles, range(count)), np.uint32, count)
        codes[(codes > 0x10FFFF) | ((codes < 32) & ~np.isin(codes, (_LINE_END_HYPHEN, *_SPACES)))] = _UNKNOWN
        self._places: list[int] = np.flatnonzero(~np.isin(codes, _SPACES)).tolist()

        samples = range(0, len(self), len(self) // 30 + 1)
        angles = Counter(round(self._angle_and_size(n)[0] / 90) % 4 for n in samples)
        self.view = View(crop, max(angles, key=angles.__getitem__, default=turns))
        corners = np.zeros((len(self), 4), np.float32)
        addresses = range(corners.ctypes.data, corners.ctypes.data + corners.nbytes, 4 * corners.itemsize)
        list(map(_box, handles, self._places, addresses))
        self.boxes = self.view.boxes(np.nan_to_num(corners))
        self._put_on_accents(codes)
        self._drop_false_spaces(codes)
        self._text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        self.codes = codes[self._places]

        self._objects = list(map(_object, handles, self._places))
        handle_of = {one: _font(one) or 0 for one in set(self._objects)}
        self.font_handles = [handle_of[one] for one in self._objects]
        self.fonts = {handle: Font(_name(handle)) for handle in set(handle_of.values())}
        modes = [_mode(one) for one in self._objects[:: len(self) // 30 + 1]]
        self.is_hidden = modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2
        """As a scanner's own reading of a picture is."""

    def __len__(self) -> int:
        return len(self._places)

    def text(self, start: int, end: int) -> str:
        """With the spaces among and after them."""
        text = self._text[self._places[start] : self._places[end] if end < len(self) else None]
        if not (text.isascii() and text.isprintable()):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\r\n", "")
            text = text.translate(symbols.SYMBOL) if "symbol" in self._font_of(start).name else text
            text = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
            text = clean(text.translate(_LOOKALIKES))
        return text

    def slant_and_size(self, n: int) -> tuple[float, float]:
        """In degrees from upright, and in points. A font that draws its own letters may declare any size."""
        angle, size = self._angle_and_size(n)
        _, top, _, bottom = self.boxes[n].tolist()
        size = size if 0.3 * (bottom - top) < size < 3 * (bottom - top) else bottom - top
        return (angle - 90 * self.view.turns + 180) % 360 - 180, max(size, 0.1)

    def baseline(self, n: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._layer, self._places[n], x, y)
        return self.view.depth(x.value, y.value)

    def style(self, n: int) -> tuple[bool, bool, bool]:
        """Chinese is made bold by drawing its outline too."""
        bold, italic, typed = self._font_of(n).style
        return bold or _mode(self._objects[n]) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE, italic, typed

    def is_white(self, n: int) -> bool:
        red, green, blue, _ = self._colour
        known = raw.FPDFText_GetFillColor(self._layer, self._places[n], *self._colour)
        return bool(known) and red.value == green.value == blue.value == 255

    def _font_of(self, n: int) -> Font:
        return self.fonts[self.font_handles[n]]

    def _angle_and_size(self, n: int) -> tuple[float, float]:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._layer, self._places[n], matrix)
        size = raw.FPDFText_GetFontSize(self._layer, self._places[n])
        area, stretch = matrix.a * matrix.d - matrix.b * matrix.c, math.hypot(matrix.a, matrix.b) or 1
        return math.degrees(math.atan2(matrix.b, matrix.a)) + 180 * (size < 0), abs(size * area) / stretch

    def _put_on_accents(self, codes: Any) -> None:
        """TeX draws é as an e with ´ over it."""
        places, (left, top, right, bottom) = np.array(self._places, int), self.boxes.T
        kept = np.ones(len(places), bool)
        for n in np.flatnonzero(np.isin(codes[places], list(map(ord, _ACCENTS))))[:MAX_ACCENTS]:
            x, y, accent = (left[n] + right[n]) / 2, (top[n] + bottom[n]) / 2, _ACCENTS[chr(codes[places[n]])]
            for place in places[(left < x) & (x < right) & (top - 3 < y) & (y < bottom)]:
                letter = unicodedata.normalize("NFC", chr(codes[place]).replace("ı", "i") + accent)
                if len(letter) == 1 and letter.isalpha():
                    codes[place], codes[places[n]], kept[n] = ord(letter), _DROPPED, False
                    break
        self.boxes, self._places = self.boxes[kept], places[kept].tolist()

    def _drop_false_spaces(self, codes: Any) -> None:
        """PDFium guesses at spaces, and now and then puts one between letters that touch."""
        left, top, right, bottom = self.boxes.T
        touching = np.abs(left[1:] - right[:-1]) < 0.005 * (bottom - top)[1:]
        for n in np.flatnonzero((np.diff(self._places) == 2) & touching).tolist():
            if raw.FPDFText_IsGenerated(self._layer, self._places[n] + 1):
                codes[self._places[n] + 1] = _DROPPED


def _name(font: int) -> str:
    name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(ctypes.cast(font, raw.FPDF_FONT), name, len(name))
    return name.value.decode("latin-1").lower()
