"""A knowledge base as one zip file: a JSON Lines file for each table, and the blobs that they name."""

import json
import zlib
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from knowtree.documents import formats, limits
from knowtree.shared.batches import batches
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.store import bases, erasures, inventory, transfer
from knowtree.store.bases import Base
from knowtree.store.blobs import AT_ONCE
from knowtree.store.database import Transaction
from knowtree.workers.context import Context
from knowtree.workers.index import catch_up

FORMAT = 3
MAX_BYTES = 10 * 2**30  # unpacked
MAX_ROW_BYTES = 16 * 2**20

_MANIFEST = "knowtree.json"


def write(context: Context, base: Base, asker: str, file: IO[bytes]) -> None:
    """As it stood at one moment, unfinished work included."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_MANIFEST, "w") as entry:
            entry.write(json.dumps({"format": FORMAT}).encode())
        with context.database.read() as transaction:
            names = sorted(inventory.blob_names(transaction, base.id))
            for table in transfer.TABLES:
                with archive.open(f"{table}.jsonl", "w", force_zip64=True) as entry:
                    for rows in batches(transfer.dump(transaction, base.id, table, asker)):
                        entry.write(
                            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
                        )
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for batch in batches(names, AT_ONCE):
                for name, data in zip(batch, pool.map(context.blobs(base.tenant_id).get, batch), strict=True):
                    with archive.open(f"blobs/{name}", "w") as entry:
                        entry.write(data)
        _require_size(archive)


def restore(context: Context, base: Base, asker: str, file: IO[bytes]) -> None:
    """All of it or nothing, into a knowledge base that is empty."""
    with context.database.read() as transaction:
        transfer.require_empty(transaction, base)
    try:
        with ZipFile(file) as archive:
            _require_size(archive)
            if (format := next(_rows(archive, _MANIFEST), {})["format"]) > FORMAT:
                raise BadDocument("the backup was made by a newer Knowtree; upgrade to restore it")
            lacks = [table for table, since in transfer.SINCE.items() if format < since]
            while not _restored(context, base, asker, archive, lacks):
                pass
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        LookupError,
        ValueError,
        OverflowError,
        TypeError,
        AttributeError,
    ) as error:
        raise BadDocument("it is not a Knowtree backup, or it is damaged") from error


def _restored(context: Context, base: Base, asker: str, archive: ZipFile, lacks: Collection[str]) -> bool:
    """False if a purge may have taken its blobs for unused ones."""
    with context.database.read() as transaction:
        seen = erasures.count(transaction, base.tenant_id)
    blobs = context.blobs(base.tenant_id)
    entries = [name for name in archive.namelist() if name.startswith("blobs/")]
    stored: set[str] = set()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for batch in batches(entries, AT_ONCE):
            stored.update(pool.map(blobs.put, [archive.read(name) for name in batch]))
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        if erasures.hold(transaction, base.tenant_id) != seen:
            return False
        transfer.require_empty(transaction, base)
        loader = transfer.Loader(transaction, base, formats.KNOWN, asker)
        loader.load(lambda table: () if table in lacks else _rows(archive, f"{table}.jsonl"))
        _require_whole(transaction, base, stored)
        catch_up(transaction, base.id)
    return True


def _require_whole(transaction: Transaction, base: Base, blobs: set[str]) -> None:
    faults = list(inventory.view_faults(transaction, base.id, at_rest=False))
    if faults or not blobs.issuperset(inventory.blob_names(transaction, base.id)):
        raise ValueError("it is incomplete")


def _require_size(archive: ZipFile) -> None:
    entries = archive.infolist()
    blobs = (entry.file_size for entry in entries if entry.filename.startswith("blobs/"))
    if (
        sum(entry.file_size for entry in entries) > MAX_BYTES
        or max(blobs, default=0) > limits.MAX_UNPACKED_BYTES
    ):
        raise TooLarge(f"a backup holds at most {MAX_BYTES // 2**30} GB")


def _rows(archive: ZipFile, name: str) -> Iterator[transfer.Row]:
    with archive.open(name) as entry:
        yield from map(json.loads, iter(partial(entry.readline, MAX_ROW_BYTES), b""))
