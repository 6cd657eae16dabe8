"""Read a picture of a page with RapidOCR, whose wheel carries the models for English and Chinese."""

import math
import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from knowtree.documents import limits
from knowtree.documents.pages.geometry import Box, Page, Piece, is_level
from knowtree.documents.pages.hyphens import english
from knowtree.documents.pages.lines import tidy
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import HAN, clean

SIDE = 2400  # pixels: the longer side at which a page is recognised
DETECTION_AREA = 1_400_000  # pixels: lines are found in a smaller copy
LEGIBLE = 0.6

Image = NDArray[Any]
"""Shades of grey."""

_HAN = re.compile(f"[{HAN}，。、；：（）]")
_WIDE_COMMA = re.compile(r"(?<=\d)(?:， ?|, )(?=\d{3}(?!\d))")


def read(image: Image, number: int, width: float) -> Page:
    """The page comes out `width` wide. Raises `BadDocument` if it shows text that cannot be made out."""
    return read_upright(image, number, width)[1]


def read_upright(image: Image, number: int, width: float) -> tuple[Image, Page]:
    """With the picture as it was turned and straightened to be read."""
    limits.extend_time()
    image = 255 - image if np.median(image) < 100 else image  # light letters on a dark ground
    unit = width / image.shape[1]
    if (grown := min(3, math.sqrt(DETECTION_AREA / image.size))) > 1.5 and max(image.shape) < SIDE / 2:
        image, unit = cv2.resize(image, None, fx=grown, fy=grown, interpolation=cv2.INTER_CUBIC), unit / grown
    image, quads = _upright(image)
    rules = _rules(image, median([_height(quad) for quad in quads] or [20]))
    quads = [part for quad in quads for part in _cut(quad, rules)]
    crops = [_crop(image, quad) for quad in quads]
    found = [
        (quad, crop, text, score)
        for quad, crop, (text, score) in zip(quads, crops, recognise(crops), strict=True)
        if text
    ]
    legible = [(quad, crop, text) for quad, crop, text, score in found if score > LEGIBLE]
    if len(legible) < len(quads) / 2 and len(quads) > 5:
        raise BadDocument("shows text that cannot be made out; OCR reads English and Chinese print")
    pieces = _pieces(legible)
    for box in (*pieces, *rules):
        box.left, box.top, box.right, box.bottom = (
            v * unit for v in (box.left, box.top, box.right, box.bottom)
        )
    for piece in pieces:
        piece.size *= unit
    return image, Page(number, image.shape[1] * unit, image.shape[0] * unit, pieces, rules, scanned=True)


def scale_for(width: float, height: float, side: int = SIDE) -> float:
    """A long strip of a page needs its width, more than its length allows."""
    return side / min(max(width, height), 1.5 * math.sqrt(width * height))


def recognise(lines: Sequence[Image]) -> list[tuple[str, float]]:
    """The text in each picture of one line, and how sure that is."""
    if not lines:
        return []
    found = _engine().recognize_txt([cv2.cvtColor(line, cv2.COLOR_GRAY2BGR) for line in lines])
    return [(_text(text), float(score)) for text, score in zip(found.txts, found.scores, strict=True)]


def looks_like_print(image: Image) -> bool:
    """Dark lines of small marks on a light ground. It spares photographs and drawings the cost of reading."""
    ink = _ink(image)
    if not 0.003 < np.mean(ink > 0) < 0.25 or np.mean(image > 190) < 0.7:
        return False
    _, _, stats, _ = cv2.connectedComponentsWithStats(ink)
    marks = stats[1:][(stats[1:, 3] >= 3) & (stats[1:, 3] < 30) & (stats[1:, 2] < 150)]
    return bool(len(marks) >= 40 and marks[:, 4].sum() > 0.45 * stats[1:, 4].sum())


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before ONNX Runtime is imported
    from rapidocr import RapidOCR

    # Told where the models are, it never looks for them on the network.
    models = Path(str(files("rapidocr") / "models"))
    paths = {
        f"{task}.model_path": str(max(models.glob(f"*_{task.lower()}_*.onnx"))) for task in ("Det", "Rec")
    }
    return RapidOCR(
        params={
            **paths,
            "Global.log_level": "critical",
            "Global.max_side_len": 4 * SIDE,
            "Det.limit_side_len": 64,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )


def _detect(image: Image) -> list[NDArray[Any]]:
    """The corners of each line, clockwise from the top left."""
    scale = min(1, math.sqrt(DETECTION_AREA / image.size), 4 * SIDE / max(image.shape))
    size = (max(32, round(image.shape[1] * scale)), max(32, round(image.shape[0] * scale)))
    small = cv2.cvtColor(cv2.resize(image, size, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2BGR)
    boxes = getattr(_engine()(small, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    return [] if boxes is None else list(np.asarray(boxes) * np.divide(image.shape[::-1], size))


def _upright(image: Image) -> tuple[Image, list[NDArray[Any]]]:
    """A page may have been scanned on its side, upside down or askew."""
    quads = _detect(image)
    if sum(_height(quad) ** 2 for quad in quads) > sum(_length(quad) ** 2 for quad in quads):
        image = cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE)
        quads = _detect(image)
    longest = sorted(quads, key=_length)[-12:]
    if not longest:
        return image, []
    crops = [crop[:, : 14 * crop.shape[0]] for crop in (_crop(image, quad) for quad in longest[-4:])]
    sure = sum(score for _, score in recognise(crops))
    turned = (
        sure < 0.93 * len(crops) and sure < sum(s for _, s in recognise([c[::-1, ::-1] for c in crops])) - 0.1
    )
    skew = median(math.degrees(math.atan2(*(quad[1] - quad[0])[::-1])) for quad in longest)
    height, width = image.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), skew + 180 * turned, 1)
    image = cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return image, [np.roll(quad @ turn[:, :2].T + turn[:, 2], 2 * turned, axis=0) for quad in quads]


def _length(quad: NDArray[Any]) -> float:
    return math.dist(quad[0], quad[1])


def _height(quad: NDArray[Any]) -> float:
    return math.dist(quad[0], quad[3])


def _crop(image: Image, quad: NDArray[Any]) -> Image:
    width, height = max(round(_length(quad)), 2), max(round(_height(quad)), 2)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    return cv2.warpPerspective(image, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _ink(image: Image) -> Image:
    """Marks that are thin, and darker than what is on both sides of them."""
    depth = cv2.morphologyEx(image, cv2.MORPH_BLACKHAT, np.ones((11, 11), np.uint8))
    return cv2.threshold(depth, 35, 255, cv2.THRESH_BINARY)[1]


def _rules(image: Image, line_height: float) -> list[Box]:
    ink, rules = _ink(image), []
    for shape in ((1, round(2.5 * line_height)), (round(1.2 * line_height), 1)):
        thickened = cv2.dilate(ink, np.ones((1 + 2 * (shape[0] == 1), 1 + 2 * (shape[1] == 1)), np.uint8))
        long = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for left, top, width, height, area in cv2.connectedComponentsWithStats(long)[2][1:].tolist():
            if area / max(width, height) < 0.3 * line_height:
                x, y = left + width / 2, top + height / 2
                rules.append(Box(left, y, left + width, y) if shape[0] == 1 else Box(x, top, x, top + height))
    level = [rule for rule in rules if is_level(rule) and rule.width > 6 * line_height]
    # The stem of a large letter is as long as a short wall, but meets no long rule.
    return [
        rule
        for rule in rules
        if is_level(rule)
        or any(
            other.left - 9 < rule.x < other.right + 9 and rule.top - 9 < other.y < rule.bottom + 9
            for other in level
        )
    ]


def _cut(quad: NDArray[Any], rules: Sequence[Box]) -> list[NDArray[Any]]:
    """A line that runs through the walls of a table is one line in each cell."""
    (left, _), (right, _), y, margin = quad[0], quad[1], quad[:, 1].mean(), _height(quad) * 0.7
    walls = sorted(r.x for r in rules if r.top < y < r.bottom and left + margin < r.x < right - margin)
    shares = [0, *((x - left) / (right - left) for x in walls), 1]
    ends = [(quad[0] + at * (quad[1] - quad[0]), quad[3] + at * (quad[2] - quad[3])) for at in shares]
    return [np.array([a[0], b[0], b[1], a[1]]) for a, b in pairwise(ends)]


def _text(text: str) -> str:
    text = re.sub(r"[A-Za-zÀ-ÿ]{4,}", _without_specks, clean(text))
    return tidy(_WIDE_COMMA.sub(",", text) if _HAN.search(text) else text.replace("，", ","))


def _without_specks(found: re.Match[str]) -> str:
    """A speck over a letter is read as an accent. A name may have a real one."""
    word = found[0]
    if word.isascii() or word.istitle() or word.lower() in english():
        return word
    bare = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
    return bare if bare.lower() in english() else word


def _pieces(lines: Sequence[tuple[NDArray[Any], Image, str]]) -> list[Piece]:
    """Sizes and weights are measured from the ink."""
    pieces, strokes = [], []
    for quad, crop, text in lines:
        ink = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        ink = 1 - ink if ink.mean() > 0.55 else ink
        size = _size(ink, text)
        margin = max(_height(quad) - size, 0) / 3
        xs, y = quad[:, 0].tolist(), float(quad[:, 1].mean())
        left, right = min(xs) + margin, max(xs) - margin
        pieces.append(Piece(left, y - size / 2, max(right, left + 1), y + size / 2, text, size))
        outline = sum(int(np.count_nonzero(np.diff(ink, axis=axis))) for axis in (0, 1))
        strokes.append(int(ink.sum()) / max(outline, 1) / size**0.5)
    sizes = [piece.size for piece in pieces for _ in piece.text]
    usual, stroke = median(sizes or [0]), median(strokes or [0])
    for piece, own in zip(pieces, strokes, strict=True):
        piece.bold = own > 1.22 * stroke and len(piece.text) > 3
        if abs(piece.size - usual) < (0.12 if len(piece.text) > 12 else 0.25) * usual:
            piece.size = usual
    return pieces


def _size(ink: Image, text: str) -> float:
    """A Han character fills its square. Small letters fill half, whatever stands above and below them."""
    profile = ink.sum(axis=1)
    if len(_HAN.findall(text)) > len(text) / 3:
        return max(float(np.count_nonzero(profile > 0.25 * profile.max())) * 1.1, 2)
    band = float(np.count_nonzero(profile > 0.42 * profile.max()))
    small = sum(map(str.islower, text)) > sum(c.isupper() or c.isdigit() for c in text) / 1.5
    return max(band / (0.48 if small else 0.7), 2)
