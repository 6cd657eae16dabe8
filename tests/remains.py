"""Search everything that a store holds, behind the product's back."""

import os
import subprocess
from pathlib import Path

from knowtree.store import tables
from knowtree.store.bucket import Bucket
from tests import rig


def holders(*words):
    """The tables, blobs and files in which any of these words stands."""
    if url := os.environ.get("KNOWTREE_DATABASE_URL"):
        bucket = Bucket(os.environ["KNOWTREE_S3_URL"])
        places = {key: bucket.read(key) for key in bucket.keys("")}
        for name in tables.metadata.tables:
            places[name] = str(rig.sql(url, f'SELECT "{name}"::text FROM "{name}"')).encode()
    else:
        files = (path for path in Path(os.environ["KNOWTREE_HOME"]).rglob("*") if path.is_file())
        # Closing a database's file would drop this process's locks on it, so another process reads it.
        places = {str(path): _read(path) for path in files}
    return sorted(
        name for name, data in places.items() if any(w.lower().encode() in data.lower() for w in words)
    )


def _read(path):
    return (
        subprocess.run(["cat", path], capture_output=True).stdout if ".db" in path.name else path.read_bytes()
    )
