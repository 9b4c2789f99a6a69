"""A fine-tuning run as it stood after its last whole epoch, so that an interruption loses minutes."""

import time
from pathlib import Path
from typing import Any

import torch

from course_utils.atomic_write import replace_atomically


class Checkpoint:
    """Also the run's clock, which goes on from where the saved run stopped."""

    def __init__(self, file: Path) -> None:
        self.file = file
        saved = torch.load(file, map_location="cpu") if file.exists() else {}
        self.state: dict[str, Any] = saved.get("state", {})
        spent = saved.get("times", {"seconds": 0, "cpu_seconds": 0})
        self._start = time.perf_counter() - spent["seconds"]
        self._cpu_start = time.process_time() - spent["cpu_seconds"]

    def times(self) -> dict[str, float]:
        return {
            "seconds": time.perf_counter() - self._start,
            "cpu_seconds": time.process_time() - self._cpu_start,
        }

    def save(self, state: dict[str, Any]) -> None:
        with replace_atomically(self.file) as draft, draft.open("wb") as stream:
            torch.save({"state": state, "times": self.times()}, stream)
