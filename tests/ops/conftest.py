from tests.api.conftest import acme, api  # noqa: F401
from tests.cli.conftest import run  # noqa: F401
