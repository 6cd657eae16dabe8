"""LoRA adapters beside the blobs. A revision's name holds a hash of its files."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path

from knowtree.library import files
from knowtree.models import pool
from knowtree.shared.errors import KnowtreeError, NotFound, StoreError
from knowtree.store.blobs import Storage

PREFIX = "adapters/"
FILES = ("adapter_model.safetensors", "adapter_config.json")  # in this order, so the last marks a whole one
POOL_CONFIG = "vllm.yaml"


def push(storage: Storage, role: str, folder: Path) -> str:
    pool.rank(folder)
    contents = {}
    for file in FILES:
        with files.reading(folder / file) as opened:
            contents[file] = opened.read()
    name = f"{role}-{_revision(contents)}"
    storage.prepare()
    for file, content in contents.items():
        storage.write(f"{PREFIX}{name}/{file}", BytesIO(content))
    return name


def listed(storage: Storage) -> list[str]:
    return sorted(key.split("/")[1] for key in storage.keys(PREFIX) if key.endswith(f"/{FILES[-1]}"))


def pull(storage: Storage, names: Iterable[str], folder: Path) -> Path:
    """Returns a file of vLLM's options, with which it serves them."""
    adapters = {name: folder / name for name in names}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, own in adapters.items():
            contents = _fetch(storage, name)
            own.mkdir(exist_ok=True)
            for file, content in contents.items():
                (own / file).write_bytes(content)
        (folder / POOL_CONFIG).write_text(json.dumps(pool.options(adapters), indent=1))  # JSON is YAML
    except OSError as error:
        raise KnowtreeError(f"cannot write {folder}: {error.strerror}") from error
    return folder / POOL_CONFIG


def _fetch(storage: Storage, name: str) -> dict[str, bytes]:
    found = re.fullmatch(r"[a-z]+-([0-9a-f]{12})", name)
    contents = {file: data for file in FILES if found and (data := storage.read(f"{PREFIX}{name}/{file}"))}
    if not found or len(contents) < len(FILES):
        raise NotFound(f"no adapter is called {name}; `knowtree adapter list` lists them")
    if _revision(contents) != found[1]:
        raise StoreError(f"the adapter {name} is damaged; push it again")
    return contents


def _revision(contents: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(contents[file]).digest() for file in FILES)).hexdigest()[
        :12
    ]
