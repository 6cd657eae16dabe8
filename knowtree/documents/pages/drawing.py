"""The rules and pictures that a PDF page draws."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from pypdfium2 import PdfMatrix, raw

from knowtree.documents.pages.geometry import Box
from knowtree.documents.pages.view import View

THIN = 3  # points
MAX_SEGMENTS = 2000  # of a path that may be a table's grid
MAX_NESTING = 8

Corners = tuple[float, float, float, float]


@dataclass
class Drawing:
    rules: list[Box]
    shapes: list[Box]
    """Paths with curves or slopes."""
    images: list[Box]
    grounds: list[Box]
    """Everything that could stand behind text."""


def read(page: Any, view: View) -> Drawing:
    found: dict[str, list[Corners]] = {"rules": [], "shapes": [], "images": [], "grounds": []}
    objects = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
    for kind, corners in _walk(objects, None, 0):
        found[kind].append(corners)
    width, height = view.size
    placed = (view.boxes(np.nan_to_num(np.array(own).reshape(-1, 4))) for own in found.values())
    visible = (boxes.clip(0, [width, height] * 2).tolist() for boxes in placed)
    return Drawing(*([Box(*box) for box in boxes] for boxes in visible))


def _walk(objects: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[str, Corners]]:
    sides = [ctypes.c_float() for _ in range(4)]
    for one in objects:
        kind = raw.FPDFPageObj_GetType(one)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_NESTING:
            inner = (raw.FPDFFormObj_GetObject(one, n) for n in range(raw.FPDFFormObj_CountObjects(one)))
            yield from _walk(inner, _matrix(one, outer), depth + 1)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING):
            raw.FPDFPageObj_GetBounds(one, *sides)
            left, bottom, right, top = (side.value for side in sides)
            box: Corners = outer.on_rect(left, bottom, right, top) if outer else (left, bottom, right, top)
            short, long = sorted((box[2] - box[0], box[3] - box[1]))
            if short <= THIN:
                yield from [("rules", box)] * (long > THIN)
                continue
            yield "grounds", box
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                yield "images", box
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                lines = _straight_lines(one, outer)
                yield from [("shapes", box)] if lines is None else (("rules", line) for line in lines)


def _matrix(one: Any, outer: Any) -> Any:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(one, own)
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def _straight_lines(path: Any, outer: Any) -> list[Corners] | None:
    """None if it has curves or slopes. A shaded area's outline is no rule: Word shades line by line."""
    count = raw.FPDFPath_CountSegments(path)
    if count > MAX_SEGMENTS:
        return None
    segments = []
    for n in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, n)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_BEZIERTO:
            return None
        segments.append((segment, kind))
    x, y, fill, stroked = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    matrix = _matrix(path, outer)
    figures: list[list[tuple[float, float]]] = []
    for segment, kind in segments:
        if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    lines = [(*a, *b) for figure in figures for a, b in pairwise(figure)]
    if any(min(abs(x1 - x0), abs(y1 - y0)) > 1 for x0, y0, x1, y1 in lines):
        return None
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    if stroked.value:
        return lines
    bounds = ((min(xs), min(ys), max(xs), max(ys)) for xs, ys in (zip(*f, strict=True) for f in figures))
    return [box for box in bounds if min(box[2] - box[0], box[3] - box[1]) <= THIN]
