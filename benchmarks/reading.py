"""How well and how fast files are read: `python -m benchmarks.reading FOLDER [PYTHON]`.

A file with a `NAME.expected.*` beside it is scored against that, and each PDF is timed on one core.
PYTHON is an interpreter that has the `PEERS`, whose dependencies clash with ours.
"""

import re
import subprocess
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
from knowtree.shared.text import MATH, WORD

PEERS = {
    "pdftext": "from pdftext.extraction import plain_text_output as read",
    "kreuzberg": "from kreuzberg import ExtractionConfig as C, extract_file_sync as e\n"
    "read = lambda f: e(f, config=C(use_cache=False, output_format='markdown'))",
    "pdfplumber": "import pdfplumber; read = lambda f: [p.extract_text() for p in pdfplumber.open(f).pages]",
    "markitdown": "from markitdown import MarkItDown; read = MarkItDown().convert",
}
TIMING = "import sys; from time import process_time as now; f = sys.argv[1]\n"
TIMING += "read(f); started = now(); read(f); print(now() - started)"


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


def article(path: Path) -> str:
    """A wiki's reference without its edit links, its citations and its lists of further reading."""
    page = html.fromstring(path.read_text(encoding="utf-8"))
    back = "//h2[contains(., 'See also') or contains(., 'References')]"
    for element in page.xpath(
        f"//sup[starts-with(@id, 'cite_ref')] | //a[. = 'edit'] | {back} | {back}/following-sibling::*"
    ):
        element.drop_tree()
    return visible(html.tostring(page, encoding="unicode"))


def score(found: Counter[str], wanted: Counter[str]) -> tuple[float, ...]:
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
    seconds = time.process_time() - started
    # getrusage would give the parent's peak, which a child inherits.
    return seconds, int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def scores(folder: Path) -> None:
    print(
        "| File | Precision | Recall | F1 | F1 of a wiki's article, formulas aside |\n|---|---|---|---|---|"
    )
    for expected in sorted(folder.rglob("*.expected.*")):
        path = expected.with_name(re.sub(r"\.expected\.\w+$", "", expected.name))
        markdown = formats.parse(path.read_bytes(), formats.format_of(path.name)).markdown
        figures = score(words(rendered(markdown)), words(reference(expected)))
        if path.name.startswith("wiki") and expected.suffix == ".html":
            figures += score(words(rendered(MATH.sub(" ", markdown))), words(article(expected)))[2:]
        print(f"| {path.name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def speeds(folder: Path, python: str | None) -> None:
    peers = PEERS if python else {}
    names = ["PDF", "Pages", "Pages a CPU second", "Peak MB", "Both at 10 times the length", *peers]
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")
    for path in sorted(folder.rglob("*.pdf")):
        data = path.read_bytes()
        try:
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
                seconds, peak = fresh.submit(timed, data, data).result()
                pages = len(pdfium.PdfDocument(data))
                row = [path.name, str(pages), f"{pages / seconds:.3g}", f"{peak:.0f}"]
                if pages / seconds > 5:  # the others need OCR
                    seconds, peak = fresh.submit(timed, repeated(data, 10), data).result()
                    row.append(f"{10 * pages / seconds:.3g}, {peak:.0f}")
                    for code in peers.values():
                        said = subprocess.check_output(
                            [str(python), "-c", f"{code}\n{TIMING}", path], stderr=subprocess.DEVNULL
                        )
                        row.append(f"{pages / float(said.split()[-1]):.3g}")
        except BadDocument:
            continue
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    scores(Path(sys.argv[1]))
    speeds(Path(sys.argv[1]), next(iter(sys.argv[2:]), None))
