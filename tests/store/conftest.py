from contextlib import closing

import pytest

from knowtree.shared.settings import Settings
from knowtree.store.location import open_database


@pytest.fixture
def database(store):
    with closing(open_database(Settings.load())) as opened:
        yield opened
