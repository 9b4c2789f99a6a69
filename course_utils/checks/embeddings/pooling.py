"""Checks for `mean_pool`."""

import math

import torch
from torch import tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

VECTORS = [[1.0, 2.0], [4.0, 6.0], [49.0, 70.0]]
BATCH = [[[1.0, 2.0], [9.0, 9.0], [9.0, 9.0]], [[0.0, 3.0], [3.0, 0.0], [6.0, 0.0]]]
MASKS, MEANS = [[True, False, False], [True, True, True]], [[1.0, 2.0], [3.0, 1.0]]
MAX_NUMBERS = 32


@checks("mean_pool")
def one_sequence(probe: Probe) -> None:
    probe(tensor(VECTORS), tensor([True, True, False])).gives(tensor([2.5, 4.0]))


@checks("mean_pool")
def integer_mask(probe: Probe) -> None:
    probe(tensor(VECTORS), tensor([1, 1, 0])).gives(tensor([2.5, 4.0]))


@checks("mean_pool")
def padding_anywhere(probe: Probe) -> None:
    probe(tensor(VECTORS), tensor([True, False, True])).gives(tensor([25.0, 36.0]))
    probe(tensor(VECTORS), tensor([False, True, False])).gives(tensor([4.0, 6.0]))


@checks("mean_pool")
def zero_vectors(probe: Probe) -> None:
    vectors = tensor([[0.0, 0.0], [4.0, -2.0], [8.0, 8.0]])
    probe(vectors, tensor([True, True, False])).gives(tensor([2.0, -1.0]))


@checks("mean_pool")
def batches(probe: Probe) -> None:
    probe(tensor(BATCH), tensor(MASKS)).gives(tensor(MEANS))


@checks("mean_pool")
def more_batch_dimensions(probe: Probe) -> None:
    probe(tensor([BATCH]), tensor([MASKS])).gives(tensor([MEANS]))
    probe(tensor(BATCH)[:, None, None], tensor(MASKS)[:, None, None]).gives(tensor(MEANS)[:, None, None])


@checks("mean_pool")
def double_precision(probe: Probe) -> None:
    vectors = tensor([[1000.1, 0.1], [-1000.0, 0.2]], dtype=torch.float64)
    probe(vectors, tensor([True, True])).gives(tensor([0.05, 0.15], dtype=torch.float64), rtol=1e-6, atol=0)


@checks("mean_pool")
def trainable_vectors(probe: Probe) -> None:
    """Ask for no result, since the statement allows numpy, which refuses such a tensor."""
    probe(tensor(BATCH, requires_grad=True), tensor(MASKS)).keeps_arguments()


@cases("mean_pool", 56)
def from_means(draw: Draw) -> Case | None:
    """Draw each mean, spread vectors around it by steps that cancel, and mix in padding."""
    batch: tuple[int, ...] = (1,)
    dtype, least = draw.dtype(), 2
    if draw.usually("batches"):
        batch, least = draw.one_of([(), (2,), (3,), (1,), (2, 2), (2, 1), (1, 3), (2, 1, 2)]), 1
    length, dim = draw.integer(least, 4), draw.integer(least, 3)
    kind = draw.one_of([torch.long, torch.int32]) if draw.maybe("integer") else torch.bool
    has_gaps = draw.usually("anywhere")

    def sequence() -> tuple[list[list[float]], list[bool], list[float]]:
        mean = [draw.one_of([1.0, 2.5, 0.0, -3.0, 4.0, 7.5]) for _ in range(dim)]
        real = [mean]
        for _ in range(draw.integer(0, length - 1)):
            step = [draw.integer(0, 4) for _ in range(dim)]
            last = [x - s for x, s in zip(real.pop(), step, strict=True)]
            real += [last, [x + s for x, s in zip(mean, step, strict=True)]]
        padding = [[draw.one_of([9.0, -20.0, 50.0])] * dim for _ in range(length - len(real))]
        places = [(vector, True) for vector in real] + [(vector, False) for vector in padding]
        places = draw.shuffled(places) if has_gaps else places
        return [vector for vector, _ in places], [is_real for _, is_real in places], mean

    if math.prod(batch) * length * dim > MAX_NUMBERS:
        return None
    vectors, mask, means = stack_rows(batch, sequence, dtype)
    return lambda probe, hint: probe(vectors, mask.to(kind)).gives(means, hint, atol=1e-5)
