"""Data sets, rewards and training runs. The runs need the `train` extra."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # trl reports each run otherwise
