"""Files for tests, written by other programs' libraries."""

import io
import zipfile

import pypdfium2 as pdfium
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from knowtree.documents import formats, sentences

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))


def read(content, format):
    parsed = formats.parse_here(content if isinstance(content, bytes) else content.encode(), format)
    return sentences.split(parsed, "file")


def blocks(content, format):
    return formats.parse_here(content, format).markdown.strip().split("\n\n")


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def pdf(*pages, **options):
    """A page lists what to call with the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, **{"pagesize": (612, 792), **options})
    for steps in pages:
        for step in steps:
            step(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def text(lines, y, x=72, font="Times-Roman", size=10, **state):
    """Lines from `y` down. `state` names more of the text object's setters, as in `Rise=3`."""

    def draw(canvas):
        canvas.saveState()
        written = canvas.beginText(x, y)
        written.setFont(font, size, 1.2 * size)
        for name, value in state.items():
            getattr(written, f"set{name}")(value)
        for line in lines.split("\n"):
            written.textLine(line)
        canvas.drawText(written)
        canvas.restoreState()

    return draw


def rule(*ends):
    return lambda canvas: canvas.line(*ends)


def cells(rows, y, xs, step=16):
    return [
        text(cell, y - step * n, x)
        for n, row in enumerate(rows)
        for cell, x in zip(row, xs, strict=True)
        if cell
    ]


def grid(xs, ys):
    return lambda canvas: canvas.grid(xs, ys)


def picture(data, scale=2):
    """Of a PDF's first page."""
    return pdfium.PdfDocument(data)[0].render(scale).to_pil()


def zipped(parts):
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return saved(save)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
