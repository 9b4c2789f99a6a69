"""Running a model for a while, and leaving it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import psutil
import torch
import transformers

from course_utils.adaptive.layout import configs_in, settings_of


def _place(model: Any) -> tuple[str, torch.dtype | None]:
    """The GPU if the model fits twice over, and float32 if it then still does: CPUs are slow in 16 bits."""
    free = {"cuda": torch.cuda.mem_get_info()[0]} if torch.cuda.is_available() else {}
    for device, room in (free | {"cpu": psutil.virtual_memory().available}).items():
        for dtype in (torch.float32, model.dtype):
            if 2 * model.num_parameters() * dtype.itemsize < room:
                return device, dtype if dtype.itemsize > model.dtype.itemsize else None
    return "cpu", None


@contextmanager
def working(model: Any) -> Iterator[None]:
    """Meanwhile the model is frozen, quiet, able to take a padded batch, and where it runs best."""
    tensors = [(t, t.dtype, t.device, t.requires_grad) for t in chain(model.parameters(), model.buffers())]
    unpadded = [config for config in configs_in(model.config) if getattr(config, "pad_token_id", 0) is None]
    pad, verbosity = [*settings_of(model, "pad_token_id"), 0][0], transformers.logging.get_verbosity()
    device, dtype = _place(model)
    try:
        transformers.logging.set_verbosity_error()
        for config in unpadded:
            config.pad_token_id = pad
        for tensor, *_ in tensors:
            tensor.requires_grad_(False)
            tensor.data = tensor.data.to(device, dtype if tensor.is_floating_point() else None)
        yield
    finally:
        for tensor, its_dtype, its_device, learns in tensors:
            tensor.data = tensor.data.to(its_device, its_dtype)
            tensor.requires_grad_(learns)
        for config in unpadded:
            config.pad_token_id = None
        transformers.logging.set_verbosity(verbosity)
