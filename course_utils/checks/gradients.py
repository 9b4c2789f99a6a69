"""Judge the gradient that an answer lets through."""

import torch
from torch import Tensor

from course_utils.checks.diagnosis import show
from course_utils.checks.probe import Trial


def expect_gradient(trial: Trial, loss: Tensor, parameter: Tensor, expected: Tensor, hint: str) -> None:
    found = torch.autograd.grad(loss, parameter, allow_unused=True)[0] if loss.requires_grad else None
    if found is None or not torch.allclose(found.to_dense(), expected, atol=1e-4):
        raise trial.fault(hint, gradient=show(found), expected=show(expected))
