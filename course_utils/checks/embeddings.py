"""Public checks for assignment 02."""

import torch
from torch import tensor

from course_utils.checks.gradients import expect_gradient
from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks

WEIGHT = [[0.0, 1.0], [10.0, 11.0], [20.0, 21.0]]


@checks("embed")
def rows(probe: Probe) -> None:
    hint = "Row i of `weight` is the vector of id i, counting from 0."
    probe(tensor(WEIGHT), tensor([1, 0, 2, 1])).gives(tensor([WEIGHT[i] for i in (1, 0, 2, 1)]), hint)


@checks("embed")
def any_shape(probe: Probe) -> None:
    hint = "Ids of shape (...) give vectors of shape (..., d): no dimension is lost or merged."
    weight = tensor(WEIGHT, dtype=torch.float64) + 0.1
    for shape in [(), (1,), (2, 3), (1, 1), (2, 1, 4)]:
        ids = torch.randint(3, shape)
        expected = 10 * ids[..., None] + tensor([0.1, 1.1], dtype=torch.float64)
        probe(weight, ids).gives(expected, hint, rtol=1e-13, atol=0)


@checks("embed")
def gradients(probe: Probe) -> None:
    hint = (
        "Each use of a row must add to that row's gradient. Avoid `detach`, numpy and new tensors or layers."
    )
    trial = probe(tensor(WEIGHT, requires_grad=True), tensor([2, 0, 2]))
    vectors = trial.shaped_like(torch.zeros(3, 2), hint)
    expect_gradient(trial, vectors.sum(), trial.args[0], tensor([[1.0, 1.0], [0.0, 0.0], [2.0, 2.0]]), hint)


@checks("nearest")
def by_cosine(probe: Probe) -> None:
    probe(tensor([[9.0, 9.0], [1.0, 0.0], [0.9, 0.5], [5.0, 0.5]]), 1, 2).gives(
        tensor([3, 2]),
        "Return the ids of the k other rows with the highest cosine similarity, the highest first.",
        {
            "That ranks by dot product, which favours long rows. Divide by their lengths.": tensor([0, 3]),
            "That ranks by distance, or in rising order. Rank by angle, nearest first.": tensor([2, 3]),
            "The token itself is not one of its neighbours.": tensor([1, 3]),
        },
    )


@checks("nearest")
def without_itself(probe: Probe) -> None:
    hint = "Another row may point the same way, so leave the token out by its id, not by its rank or score."
    for token_id in (0, 1):
        probe(tensor([[1.0, 0.0], [2.0, 0.0], [1.0, 1.0]]), token_id, 1).gives(tensor([1 - token_id]), hint)
    hint = "Similarities can be negative: they rank last, and the token itself must rank below them all."
    probe(tensor([[1.0, 0.0], [-3.0, 1.0], [-1.0, 2.0], [1.0, 5.0]]), 0, 3).gives(tensor([3, 2, 1]), hint)
    for token_id in (0, 1):
        probe(tensor([[1.0, 0.0], [-1.0, 0.0]]), token_id, 1).gives(tensor([1 - token_id]), hint)


@checks("nearest")
def fans_of_vectors(probe: Probe) -> None:
    hint = "Normalize each row by its own Euclidean length, and return ids of the whole matrix."
    for size, dim, k in [(5, 5, 4), (8, 3, 1), (30, 6, 29), (30, 2, 7)]:
        # Row order[j] lies at an angle to row order[0] that grows with j.
        order, angles = torch.randperm(size), torch.linspace(0, 3, size)[:, None]
        across = torch.nn.functional.normalize(torch.randn(size, dim - 1))
        fan = torch.cat([angles.cos(), angles.sin() * across], 1) * torch.randn(size, 1).exp()
        weight = (fan @ torch.linalg.qr(torch.randn(dim, dim)).Q)[order.argsort()]
        probe(weight.double() if k == 7 else weight, int(order[0]), k).gives(order[1 : k + 1], hint)


@checks("mean_pool")
def one_sequence(probe: Probe) -> None:
    vectors = tensor([[1.0, 2.0], [4.0, 6.0], [49.0, 70.0]])
    probe(vectors, tensor([True, True, False])).gives(
        tensor([2.5, 4.0]),
        "Sum the vectors whose mask is true, and divide by how many those are.",
        {
            "The padding was averaged in. Use the mask.": tensor([18.0, 26.0]),
            "Divide by the number of real tokens, not by T.": tensor([5 / 3, 8 / 3]),
            "The mask is true on the positions that count.": tensor([49.0, 70.0]),
        },
    )


@checks("mean_pool")
def any_mask(probe: Probe) -> None:
    vectors = tensor([[8.0, 8.0], [0.0, 0.0], [8.0, 8.0], [4.0, -2.0]])
    hint = "The mask may be bool or integer, and may have gaps anywhere. A real vector may be all 0."
    for dtype in (torch.bool, torch.long):
        probe(vectors, tensor([0, 1, 0, 1], dtype=dtype)).gives(tensor([2.0, -1.0]), hint)


@checks("mean_pool")
def batches(probe: Probe) -> None:
    hint = "Pool over the last dimension but one. Each sequence is divided by its own count."
    vectors = tensor([[[1.0, 2.0], [9.0, 9.0], [9.0, 9.0]], [[0.0, 3.0], [3.0, 0.0], [6.0, 0.0]]])
    masks, means = tensor([[1, 0, 0], [1, 1, 1]]), tensor([[1.0, 2.0], [3.0, 1.0]])
    probe(vectors, masks).gives(means, hint)
    for shape in [(1,), (3,), (2, 3), (2, 1, 4)]:
        which = torch.randint(2, shape)
        probe(vectors[which].double(), masks[which].bool()).gives(means[which], hint)
