import sys

import pytest

from knowtree.cli.app import main


@pytest.fixture
def run(server, quick_embedder, monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["knowtree", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return (stopped.value.code, *capfd.readouterr())

    return run
