"""Saving a fine-tuning run after each epoch, so that it can resume after an interruption."""

import time
from pathlib import Path
from typing import Any

import torch

from course_utils.atomic_write import replace_atomically


class Checkpoint:
    """A run's saved state, which is empty for a new run, and the time that the run has taken so far."""

    def __init__(self, file: Path) -> None:
        self.file = file
        saved = torch.load(file, map_location="cpu") if file.exists() else {}
        self.state: dict[str, Any] = saved.get("state", {})
        spent = saved.get("times", {"seconds": 0, "cpu_seconds": 0})
        self._start = time.perf_counter() - spent["seconds"]
        self._cpu_start = time.process_time() - spent["cpu_seconds"]

    def times(self) -> dict[str, float]:
        """Return the run's wall-clock and CPU seconds, including those before an interruption."""
        seconds, cpu_seconds = time.perf_counter() - self._start, time.process_time() - self._cpu_start
        return {"seconds": seconds, "cpu_seconds": cpu_seconds}

    def save(self, state: dict[str, Any]) -> None:
        with replace_atomically(self.file) as draft, draft.open("wb") as stream:
            torch.save({"state": state, "times": self.times()}, stream)
