"""Real prose, cut into documents of 3,000 tokens."""

import random
import subprocess
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path

from huggingface_hub import hf_hub_download
from lxml import html
from tokenizers import Tokenizer

BUILD = Path("build/bench").absolute()
TOKENS = 3000


@cache
def tokenizer_file() -> str:
    return hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(tokenizer_file())


def tokens(text: str) -> int:
    return len(_tokenizer().encode(text, add_special_tokens=False))


def documents(source: Path | None, number: int) -> list[Path]:
    """From a folder's Markdown and text files, or else from the Linux kernel's manual."""
    folder = BUILD / "documents" / (source.name if source else "kernel")
    files = [folder / f"{n:04}.md" for n in range(number)]
    if source or not files[-1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        blocks = _blocks_in(source) if source else _kernel_manual()
        for file, text in zip(files, _cut(_endless(blocks)), strict=False):
            file.write_text(text, "utf-8")
    return files


def _blocks_in(folder: Path) -> Iterator[str]:
    for path in sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".txt")):
        yield from filter(str.strip, path.read_text("utf-8", "replace").split("\n\n"))


def _kernel_manual() -> Iterator[str]:
    """Headings and paragraphs only. Knowtree sends no code to a model, which would flatter its tokens."""
    if not (unpacked := BUILD / "kernel").exists():
        try:
            subprocess.run(["apt-get", "download", "?name(^linux-doc-[0-9.]+$)"], cwd=BUILD, check=True)
            subprocess.run(
                ["dpkg-deb", "--extract", max(BUILD.glob("linux-doc-*.deb")), unpacked], check=True
            )
        except (OSError, ValueError, subprocess.CalledProcessError):
            raise SystemExit("Debian's linux-doc cannot be fetched; give DOCS=folder") from None
    for path in sorted(unpacked.rglob("*.html")):
        for element in html.parse(path).xpath(
            "//*[@role='main']//section/*[self::h1 or self::h2 or self::p]"
        ):
            text = " ".join(element.text_content().rstrip("¶\uf0c1").split())
            if element.tag != "p":
                yield f"## {text}"
            elif len(text) > 80:
                yield text


def _endless(blocks: Iterator[str]) -> Iterator[str]:
    """When the text runs out, its paragraphs come again, each with a third of its words from another."""
    seen, chance = [], random.Random(0)
    for block in blocks:
        seen.append(block)
        yield block
    for n in count():
        block, others = seen[n % len(seen)], chance.choice(seen).strip("# ").split() or [""]
        words = (
            chance.choice(others) if w.isalpha() and chance.random() < 1 / 3 else w for w in block.split()
        )
        yield " ".join(words)


def _cut(blocks: Iterator[str]) -> Iterator[str]:
    held, size = [], 0
    while batch := list(islice(blocks, 256)):
        for block, encoded in zip(batch, _tokenizer().encode_batch_fast(batch), strict=True):
            if held and size + len(encoded) / 2 > TOKENS:
                yield "\n\n".join(held) + "\n"
                held, size = [], 0
            held.append(block)
            size += len(encoded) + 2
