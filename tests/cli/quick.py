"""The command, with an embedder that starts at once: python -m tests.cli.quick add ..."""

from knowtree.cli.app import main
from knowtree.models.embedder import Embedder
from simulator import embedder

Embedder.embed = embedder.embed  # a worker's processes import this module too
if __name__ == "__main__":
    main()
