import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from knowtree import KnowledgeBase
from knowtree.shared.errors import StoreError, Unavailable, UsageError
from knowtree.shared.settings import Settings
from knowtree.store import tables
from knowtree.store.database import REVISION, after_commit
from knowtree.store.location import open_database
from knowtree.store.postgres import Postgres
from knowtree.store.sqlite import Sqlite
from tests.stores import on_both_databases


@on_both_databases
def test_migrations_build_the_declared_schema(database):
    with database.read() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction), tables.metadata) == []


def test_the_known_revision_is_the_newest():
    config = Config()
    config.set_main_option("script_location", "knowtree.store:migrations")
    assert ScriptDirectory.from_config(config).get_current_head() == REVISION


@pytest.mark.parametrize("archive", sorted((Path(__file__).parent / "released").iterdir()), ids=str)
def test_a_store_from_an_earlier_release_opens_whole_and_its_work_goes_on(
    archive, server, quick_embedder, tmp_path
):
    """Each holds a ready document, a deck, a failed document and a waiting one, and its own export."""
    shutil.unpack_archive(archive, home := tmp_path / ".home")
    with KnowledgeBase() as kb:
        assert (kb.export(), kb.check()) == ((home / "export.json").read_text("utf-8"), [])
        assert kb.usage().model_calls == 4
        card = kb.tree().cards[1]
        assert kb._backend.scheduled(card.id).reviews == (int(archive.stem) >= 5)
        (hit,) = kb.search(card.answer, 1).results  # which indexes what was stored before there was search
        assert (card.sources[0].quote in hit.text, hit.card.id, server.exchanges) == (True, card.id, [])
        assert kb.retry().ok
        assert ([document.status for document in kb.status().documents], kb.check()) == (["ready"] * 4, [])


@on_both_databases
def test_a_store_from_a_newer_release_is_refused_untouched(database):
    with database.write() as transaction:
        transaction.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer Knowtree"):
        open_database(Settings.load())


@on_both_databases
def test_what_follows_a_commit_does_not_follow_a_rollback(database):
    followed = []
    with pytest.raises(ZeroDivisionError), database.write() as transaction:
        after_commit(transaction, lambda: followed.append("rolled back"))
        raise ZeroDivisionError
    with database.write() as transaction:
        after_commit(transaction, lambda: followed.append("committed"))
        assert followed == []
    assert followed == ["committed"]


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "a.db").write_text("something else entirely, and long enough to be read as a header" * 3)
    with pytest.raises(StoreError, match=r"a\.db cannot be used"):
        Sqlite(tmp_path / "a.db")


def test_processes_that_start_together_migrate_once(fleet_settings):
    with ThreadPoolExecutor(6) as pool:
        opened = list(pool.map(Postgres, [fleet_settings["KNOWTREE_DATABASE_URL"]] * 6))
    with opened[0].read() as transaction:
        assert transaction.scalars(text("SELECT version_num FROM alembic_version")).all() == [REVISION]
    for database in opened:
        database.close()


def test_a_wrong_password_is_named_as_the_cause(services):
    with pytest.raises(Unavailable, match=r"KNOWTREE_DATABASE_URL.*password authentication failed"):
        Postgres(services.database_url().replace("@", "wrong@"))


def test_a_server_that_is_down_is_unavailable_or_waited_for(services, fleet_settings):
    url = fleet_settings["KNOWTREE_DATABASE_URL"]
    with closing(Postgres(url)) as hasty, closing(Postgres(url, patience=30)) as patient:
        services.postgres.stop(signal.SIGINT)
        try:
            with pytest.raises(Unavailable, match="does not answer"):
                hasty.ping()
        finally:
            Timer(0.5, services.postgres.start).start()
            patient.ping()
        hasty.ping()


@pytest.mark.parametrize(
    "url", ["localhost:5432", "mysql://user:secret@host/db", "postgresql://u:secret@h:port/d"]
)
def test_a_wrong_address_is_named_without_its_password(url):
    with pytest.raises(UsageError, match="KNOWTREE_DATABASE_URL") as raised:
        Postgres(url)
    assert "secret" not in str(raised.value)
