"""How well and how fast files are read: `python -m benchmarks.reading FOLDER`.

A file with a `NAME.expected.*` beside it is scored against that, and each PDF is timed on one core.
"""

import re
import resource
import sys
import time
import unicodedata
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium
from lxml import html
from markdown_it import MarkdownIt

from knowtree.documents import formats
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import WORD


def words(text: str) -> Counter[str]:
    """Each Han character is one. Case, punctuation and width do not count."""
    return Counter(WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def visible(markup: str) -> str:
    page = html.fromstring(f"<div>{markup}</div>")
    for element in page.xpath(
        "//p | //div | //li | //td | //th | //br | //dd | //dt | //h1 | //h2 | //h3 | //h4"
    ):
        element.tail = f" {element.tail or ''}"
    return page.text_content()


def rendered(markdown: str) -> str:
    return visible(MarkdownIt("commonmark").enable("table").render(markdown))


def reference(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    return {".html": visible, ".md": rendered}.get(path.suffix, str)(text)


def score(found: Counter[str], wanted: Counter[str]) -> tuple[float, float, float]:
    shared = (found & wanted).total()
    return shared / found.total(), shared / wanted.total(), 2 * shared / (found.total() + wanted.total())


def repeated(data: bytes, times: int) -> bytes:
    source, longer, file = pdfium.PdfDocument(data), pdfium.PdfDocument.new(), BytesIO()
    for _ in range(times):
        longer.import_pages(source)
    longer.save(file)
    return file.getvalue()


def timed(data: bytes, warm_up: bytes) -> tuple[float, float]:
    """CPU seconds, and the process's peak megabytes."""
    formats.parse_here(warm_up, "pdf")
    started = time.process_time()
    formats.parse_here(data, "pdf")
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(folder: Path) -> None:
    print("| File | Precision | Recall | F1 |\n|---|---|---|---|")
    for expected in sorted(folder.rglob("*.expected.*")):
        path = expected.with_name(re.sub(r"\.expected\.\w+$", "", expected.name))
        text = rendered(formats.parse(path.read_bytes(), formats.format_of(path.name)).markdown)
        figures = score(words(text), words(reference(expected)))
        print(f"| {path.name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)

    print("\n| PDF | Pages | Pages a CPU second | At 10 times the length | Peak MB | At 10 times |")
    print("|---|---|---|---|---|---|")
    for path in sorted(folder.rglob("*.pdf")):
        data = path.read_bytes()
        try:
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
                seconds, peak = fresh.submit(timed, data, data).result()
                pages = len(pdfium.PdfDocument(data))
                quick = pages / seconds > 5  # the others need OCR
                longer = fresh.submit(timed, repeated(data, 10), data).result() if quick else None
        except BadDocument:
            continue
        speed, memory = (f"{10 * pages / longer[0]:.0f}", f"{longer[1]:.0f}") if longer else ("", "")
        print(
            f"| {path.name} | {pages} | {pages / seconds:.3g} | {speed} | {peak:.0f} | {memory} |", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
