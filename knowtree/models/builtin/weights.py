"""Where the trained parts of the built-in models are kept, and how a small network is stored."""

from pathlib import Path
from typing import Any

from knowtree.shared.errors import ModelUnavailable, UsageError
from knowtree.shared.settings import EMBEDDER

SHIPPED = Path(__file__).with_name("trained")
ENCODER = EMBEDDER
"""The picker and the judge read its states, whichever embedder is set."""
FILE = "weights.safetensors"


def folder(part: str, own: Path | None) -> Path:
    """The user's own where they have trained this part, and otherwise the one that ships."""
    if own and not own.is_dir():
        raise UsageError(f"KNOWTREE_BUILTIN_WEIGHTS: {own} is not a folder")
    return own / part if own and (own / part / "record.json").is_file() else SHIPPED / part


def save(network: Any, folder: Path) -> None:
    from safetensors.torch import save_file

    folder.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.half() for name, tensor in network.state_dict().items()}, folder / FILE)


def tensors(path: Path) -> dict[str, Any]:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        return {name: tensor.float() for name, tensor in load_file(path).items()}
    except (OSError, SafetensorError) as error:
        raise ModelUnavailable(f"the trained weights in {path} cannot be read: {error}") from error


def load(network: Any, folder: Path) -> Any:
    network.load_state_dict(tensors(folder / FILE))
    return network.requires_grad_(False).eval()
