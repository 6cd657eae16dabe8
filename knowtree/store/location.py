"""Open the database and the blob storage that the settings name. A laptop imports nothing of the fleet's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knowtree.shared.errors import StoreError
from knowtree.shared.settings import Settings
from knowtree.store.blobs import Storage
from knowtree.store.database import Database
from knowtree.store.folder import Folder
from knowtree.store.sqlite import Sqlite


def open_database(settings: Settings, patience: float = 0) -> Database:
    if settings.database_url:
        from knowtree.store.postgres import Postgres

        return Postgres(settings.database_url.get_secret_value(), patience)
    with _made(settings.home) as home:
        return Sqlite(home / "knowtree.db")


def open_storage(settings: Settings) -> Storage:
    if settings.s3_url:
        from knowtree.store.bucket import Bucket

        return Bucket(settings.s3_url)
    with _made(settings.home) as home:
        return Folder(home / "blobs")


@contextmanager
def _made(home: Path) -> Iterator[Path]:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield home
    except OSError as error:
        raise StoreError(f"cannot keep data in {home} (KNOWTREE_HOME): {error.strerror}") from error
