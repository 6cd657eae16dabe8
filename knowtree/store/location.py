"""Open the database and the blob storage that the settings name. A laptop imports nothing of the fleet's."""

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
    try:
        return Sqlite(_made(settings.home) / "knowtree.db")
    except OSError as error:
        raise _unusable(settings.home, error) from error


def open_storage(settings: Settings) -> Storage:
    if settings.s3_url:
        from knowtree.store.bucket import Bucket

        return Bucket(settings.s3_url)
    return Folder(_made(settings.home) / "blobs")


def _made(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(home, error) from error
    return home


def _unusable(home: Path, error: OSError) -> StoreError:
    return StoreError(f"cannot keep data in {home} (KNOWTREE_HOME): {error.strerror}")
