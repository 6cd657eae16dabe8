import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from knowtree.shared.errors import StoreError
from knowtree.store import database, tables
from knowtree.store.database import Database


def test_migrations_build_the_declared_schema(tmp_path):
    with Database(tmp_path / "new.db").read() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction), tables.metadata) == []


def test_the_known_revision_is_the_newest():
    config = Config()
    config.set_main_option("script_location", "knowtree.store:migrations")
    assert ScriptDirectory.from_config(config).get_current_head() == database.REVISION


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    with Database(tmp_path / "a.db").write() as transaction:
        transaction.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer Knowtree"):
        Database(tmp_path / "a.db")


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "a.db").write_text("something else entirely, and long enough to be read as a header" * 3)
    with pytest.raises(StoreError, match=r"a\.db cannot be used"):
        Database(tmp_path / "a.db")
