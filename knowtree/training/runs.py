"""What every run of a transformers or trl trainer shares."""

import shutil
from pathlib import Path
from typing import Any

from knowtree.shared.text import digest

SEED = 0
CHECKPOINTS = "checkpoints"


def uses_bf16() -> bool:
    """On a CPU without instructions for it, bfloat16 is many times slower than float32."""
    import torch

    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def arguments(out: Path, inputs: object, save_steps: int) -> dict[str, Any]:
    """Checkpoints are filed by `inputs`, so that a run never goes on from one of other data or settings."""
    import torch

    gpu = torch.cuda.is_available()
    return {
        "output_dir": str(out / CHECKPOINTS / digest(inputs)[:12]),
        "save_steps": save_steps,
        "save_total_limit": 1,
        "logging_steps": max(1, save_steps // 5),
        "report_to": "none",
        "disable_tqdm": True,
        "seed": SEED,
        "use_cpu": not gpu,
        "bf16": uses_bf16(),
        "activation_checkpointing": gpu,
    }


def train(trainer: Any) -> None:
    """Go on from the last checkpoint, if this run was cut short before."""
    from transformers.trainer_utils import get_last_checkpoint

    folder = Path(trainer.args.output_dir)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(folder) if folder.is_dir() else None)


def finish(out: Path) -> None:
    shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
    (out / "README.md").unlink(missing_ok=True)  # peft's empty model card; the record says more
