"""Find the documents in what the user points at, or sends."""

import json
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from uuid import uuid4

from knowtree.documents import formats, limits
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument, TooLarge, UsageError
from knowtree.shared.reports import Refusal
from knowtree.shared.text import clean, digest, shorten, unwrap

MAX_NAME = 300
MAX_SENT_RECORDS = 1000
COLLECTION = ".jsonl"
_BLANK = b" \t\r\n\0\xef\xbb\xbf\xff\xfe"  # white space and byte-order marks


@dataclass(frozen=True)
class Upload:
    name: str
    title: str
    """Used if the document has none of its own."""
    format: str
    content: IO[bytes]
    origin: str
    """Where it came from, to know it when it comes again."""
    named: bool = False
    """The user chose the name, and so means the document that has it."""
    cards: bool = True
    """Without them it is only searched."""


def documents_at(path: Path, name: str | None, home: Path) -> Iterator[Upload | Refusal]:
    if not path.is_dir():
        yield from _documents_in(path, name or _printable(path.name), named=name is not None)
        return
    unlisted: list[OSError] = []
    files = list(_walk(path, home, unlisted))
    yield from (Refusal(_printable(str(error.filename)), _cause(error)) for error in unlisted)
    if not files and not unlisted:
        yield Refusal(_printable(str(path)), "the folder holds no files")
    for file in files:
        under = PurePosixPath(Path(os.path.abspath(path)).name, *file.relative_to(path).parts)  # noqa: PTH100 - links keep their name
        yield from _documents_in(file, _printable(str(under)), named=False)


def deck_at(path: Path, name: str | None) -> list[Upload | Refusal]:
    file_name = _printable(path.name)
    chosen = name or file_name
    try:
        content, origin = BytesIO(read_file(path)), _origin(path.resolve())
        return _deck(
            Upload(chosen, _stem(chosen), formats.DECK, content, origin, name is not None), _suffix(file_name)
        )
    except BadDocument as error:
        return [Refusal(file_name, str(error))]


def received(
    name: str,
    content: IO[bytes],
    format: str | None,
    title: str | None,
    origin: str | None,
    password: str | None,
    file_name: str | None,
    *,
    named: bool,
    cards: bool,
) -> list[Upload | Refusal]:
    """What a client has sent. Without a format, the extension of `file_name` or `name` decides."""
    file_name = file_name or name
    _require_content(content)

    def origin_of(part: str) -> str:
        return _origin(None, digest(origin or name, part))

    if format is None and _suffix(file_name) == COLLECTION:
        found = list(islice(_records(content.read(), name, origin_of), MAX_SENT_RECORDS + 1))
        if len(found) > MAX_SENT_RECORDS:
            raise TooLarge(f"one request takes {MAX_SENT_RECORDS:,} lines at most; `knowtree add` takes more")
        return [with_cards(one, cards) for one in found]
    # A file that says neither where it is from nor that it replaces its namesake is known by content alone.
    source = origin_of("" if origin or named else uuid4().hex)
    upload = Upload(
        name, title or _stem(name), str(format or formats.format_of(file_name)), content, source, named
    )
    if format == formats.DECK:
        return _deck(upload, _suffix(file_name) if _suffix(file_name) in formats.DECKS else COLLECTION)
    return [with_cards(unlocked(upload, password), cards)]


def has_moved(origin: str) -> bool:
    """Whether a file of this machine is no longer where it was. Of a client's file, that is not known."""
    path = json.loads(origin)[0]
    return path is not None and not Path(path).exists()


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"it is larger than {limit // 2**20:,} MB")


def unlocked(found: Upload | Refusal, password: str | None) -> Upload | Refusal:
    """What is stored has no password, so that it can be read again without one."""
    if isinstance(found, Refusal) or not password:
        return found
    try:
        found.content.seek(0)
        return replace(found, content=BytesIO(formats.unlock(found.content.read(), found.format, password)))
    except BadDocument as error:
        return Refusal(found.name, str(error))


def with_cards(found: Upload | Refusal, cards: bool) -> Upload | Refusal:
    """A deck has its cards already."""
    return (
        found if isinstance(found, Refusal) else replace(found, cards=cards or found.format == formats.DECK)
    )


def parsed(path: Path, password: str | None) -> Parsed:
    try:
        data, format = read_file(path), formats.format_of(path.name)
        return formats.parse(formats.unlock(data, format, password), format)
    except BadDocument as error:
        raise BadDocument(f"{_printable(path.name)}: {error}") from error


def read_file(path: Path) -> bytes:
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise BadDocument("it is not a regular file")
        require_size(found.st_size, limits.MAX_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise BadDocument(_cause(error)) from error
    _require_content(BytesIO(data))
    return data


def checked_name(name: str, what: str) -> str:
    if not name.strip() or name != _printable(name) or len(name) > MAX_NAME:
        raise UsageError(f"{what} needs 1 to {MAX_NAME} printable characters, with no spaces around them")
    return name


def _deck(upload: Upload, suffix: str) -> list[Upload | Refusal]:
    """Whatever it came as, it is stored as JSON Lines. What had to be left out is refused."""
    from knowtree.documents import decks

    lines, left_out = decks.convert(upload.content.read(), suffix)
    return [replace(upload, content=BytesIO(lines)), *(Refusal(upload.name, cause) for cause in left_out)]


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _require_content(content: IO[bytes]) -> None:
    content.seek(0)
    parts = iter(lambda: content.read(2**16), b"")
    if not any(part.strip(_BLANK) for part in parts):
        raise BadDocument("it is empty")
    content.seek(0)


def _origin(path: Path | None, part: str = "") -> str:
    """`part` tells apart the records of one file, and all that clients send."""
    return json.dumps([path and str(path), part])


def _walk(folder: Path, home: Path, unlisted: list[OSError]) -> Iterator[Path]:
    """Every file but hidden ones and Knowtree's own. A folder that is linked to twice is read once."""
    seen = {home.resolve()} - {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=unlisted.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (
            Path(parent, name)
            for name in sorted(names)
            if not name.startswith((".", "~$")) and name not in ("Thumbs.db", "desktop.ini")
        )


def _documents_in(path: Path, name: str, *, named: bool) -> Iterator[Upload | Refusal]:
    try:
        if path.suffix.lower() == COLLECTION:
            yield from _records(read_file(path), name, partial(_origin, path.resolve()))
        else:
            format = formats.format_of(path.name) if path.exists() else ""
            yield Upload(name, _stem(name), format, BytesIO(read_file(path)), _origin(path.resolve()), named)
    except BadDocument as error:
        yield Refusal(name, str(error))


def _records(data: bytes, file_name: str, origin_of: Callable[[str], str]) -> Iterator[Upload | Refusal]:
    from knowtree.documents.records import DocumentRecord, read

    seen = Counter[str]()
    for number, record in read(data, DocumentRecord):
        if isinstance(record, BadDocument):
            yield Refusal(file_name, str(record))
            continue
        name = shorten(record.id or record.title or f"{file_name}:{number}", MAX_NAME)
        text = f"# {record.title}\n\n{record.text}\n" if record.title else f"{record.text}\n"
        seen[name] += 1
        content = BytesIO(text.encode("utf-8-sig"))
        yield Upload(name, record.title or name, "markdown", content, origin_of(f"{name}#{seen[name]}"))


def _printable(name: str) -> str:
    """The same name under any locale: one that cannot decode a file's name leaves its bytes escaped."""
    return unwrap(clean(name.encode(errors="surrogateescape").decode(errors="replace")))


def _stem(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in (*formats.FORMATS, *formats.DECKS) else path.name or name


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
