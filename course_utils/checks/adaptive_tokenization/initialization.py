"""Checks for `mean_init` and `fit_projection`."""

import torch
from torch import tensor

from course_utils.checks.adaptive_tokenization import Ids
from course_utils.checks.failure import error_causes
from course_utils.checks.generated import ATOL, Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ROWS = [[1.0, 0.0], [3.0, 6.0], [8.0, 3.0], [4.0, 9.0]]
JOINING_ERRORS = {
    "mean_init.tuple-as-index": "too many indices for tensor of dimension 2",
    "mean_init.row-is-not-a-matrix": "same number of dimensions: got (2 and 1|1 and 2)",
    "mean_init.stacks-matrix": r"stack expects each tensor to be equal size, but got .*\[4, 2\] at",
    "mean_init.no-list": r"(cat|stack)\(\)( received .* got \(Tensor, |: .*Tensors, not Tensor)",
    "mean_init.mean-of-ids": r"mean\(\): could not infer output dtype",
}
SOLVER_ERRORS = {
    "fit_projection.whole-result": r"return_types\.linalg_lstsq",
    "fit_projection.removed": "deprecated since version .* and is now removed",
}


def draw_row(draw: Draw, width: int, numbers: tuple[int, ...] = (1, 2, 0, -1, 3, -2, 5)) -> list[int]:
    return [draw.one_of(numbers) for _ in range(width)]


@checks("mean_init")
def one_new_row(probe: Probe) -> None:
    with error_causes(JOINING_ERRORS):
        # Summing into a row of `weight` also makes the result wrong, so the change is reported first.
        probe(tensor(ROWS), [(1, 2, 0)]).keeps_arguments().gives(tensor([*ROWS, [4.0, 3.0]]))


@checks("mean_init")
def several_new_rows(probe: Probe) -> None:
    probe(tensor(ROWS), [(2, 1), (0, 1)]).gives(tensor([*ROWS, [5.5, 4.5], [2.0, 3.0]]))


@checks("mean_init")
def any_lengths(probe: Probe) -> None:
    probe(tensor(ROWS), [(2, 1), (0, 1, 2), (1,)]).gives(tensor([*ROWS, [5.5, 4.5], [4.0, 3.0], [3.0, 6.0]]))


@checks("mean_init")
def repeated_pieces(probe: Probe) -> None:
    probe(tensor(ROWS), [(1, 0, 1, 1)]).gives(tensor([*ROWS, [2.5, 4.5]]))


@checks("mean_init")
def repeated_sequences(probe: Probe) -> None:
    probe(tensor(ROWS), [(2, 1), (2, 1)]).gives(tensor([*ROWS, [5.5, 4.5], [5.5, 4.5]]))


@checks("mean_init")
def precise_means(probe: Probe) -> None:
    weight, expected = tensor([[0.1], [0.2]], dtype=torch.float64), [[0.1], [0.2], [0.15]]
    probe(weight, [(0, 1)]).gives(tensor(expected, dtype=torch.float64), rtol=1e-14, atol=0)


@cases("mean_init")
def from_means(draw: Draw) -> Case:
    """Draw each new row first, and then compute one of its pieces so that their mean is that row."""
    width, dtype = draw.one_of([2, 3, 1]), draw.dtype()
    unit = 10 if dtype == torch.float64 else 1  # float32 can't hold tenths.
    is_varied = draw.usually("sequences")
    rows = draw.several(lambda: draw_row(draw, width), 1, 3)
    means = draw.several(lambda: draw_row(draw, width), 1, 3 if is_varied else 1)
    made: list[tuple[Ids, list[int]]] = []
    for mean in means:
        others = draw.several(lambda: draw.integer(0, len(rows) - 1), *((0, 4) if is_varied else (1, 1)))
        rows.append([m + sum(m - rows[i][column] for i in others) for column, m in enumerate(mean)])
        made.append((tuple(draw.shuffled([*others, len(rows) - 1])), mean))
    if is_varied and draw.maybe() and draw.maybe():
        made.append(draw.one_of(made))
    order = draw.shuffled(range(len(rows)))
    if is_varied and draw.maybe() and draw.maybe():  # A sequence that holds only id 0.
        made.append(((order[0],) * draw.integer(1, 2), rows[order[0]]))
    made = draw.shuffled(made)
    sequences, old = [tuple(map(order.index, ids)) for ids, _ in made], [rows[i] for i in order]
    weight = tensor(old, dtype=dtype) / unit
    expected = tensor([*old, *(mean for _, mean in made)], dtype=dtype) / unit
    return lambda probe, hint: probe(weight, sequences).gives(expected, hint, rtol=0, atol=ATOL[dtype])


@checks("fit_projection")
def exact_fit(probe: Probe) -> None:
    source, truth = tensor([[2.0, 1.0], [-3.0, 1.0]]), tensor([[1.0, 2.0], [4.0, 3.0]])
    with error_causes(SOLVER_ERRORS):
        probe(source, source @ truth).gives(truth, atol=1e-3)


@checks("fit_projection")
def more_rows(probe: Probe) -> None:
    source, truth = tensor([[1.0, 0.0], [1.0, 2.0], [3.0, -1.0]]), tensor([[1.0, 2.0], [-1.0, 3.0]])
    probe(source, source @ truth).gives(truth, atol=1e-3)


@checks("fit_projection")
def other_widths(probe: Probe) -> None:
    probe(tensor([[1.0], [2.0]]), tensor([[3.0, -1.0], [6.0, -2.0]])).gives(tensor([[3.0, -1.0]]), atol=1e-3)
    source, truth = tensor([[1.0, 0.0], [1.0, 2.0], [3.0, -1.0]]), tensor([[2.0], [5.0]])
    probe(source, source @ truth).gives(truth, atol=1e-3)


@checks("fit_projection")
def best_fit(probe: Probe) -> None:
    probe(tensor([[1.0], [1.0], [2.0]]), tensor([[0.0], [4.0], [1.0]])).gives(tensor([[1.0]]), atol=1e-3)


@checks("fit_projection")
def many_rows(probe: Probe) -> None:
    source, target = Typed("torch.ones(2401, 1)"), Typed("torch.linspace(0, 4, 2401)[:, None]")
    probe(source, target).gives(tensor([[2.0]]), atol=1e-3)


@checks("fit_projection")
def small_vectors(probe: Probe) -> None:
    source, truth = tensor([[0.001, 0.0], [0.001, 0.002], [0.003, -0.001]]), tensor([[70.0], [-30.0]])
    probe(source, source @ truth).gives(truth, rtol=1e-3)


@checks("fit_projection")
def precise_fit(probe: Probe) -> None:
    source = tensor([[1.0, 0.0], [1.0, 2.0], [3.0, -1.0]], dtype=torch.float64)
    truth = tensor([[700.1], [-300.3]], dtype=torch.float64)
    probe(source, source @ truth).gives(truth, rtol=0, atol=1e-8)


@cases("fit_projection")
def from_the_map(draw: Draw) -> Case:
    """Draw the projection, and add errors to the target that leave the least-squares solution unchanged.

    A row gets the error k * e, and k times that row gets -e. Their effects on the solution cancel.
    """
    d_source, d_target, dtype = draw.one_of([1, 2, 2, 3]), draw.one_of([1, 2, 2, 3]), draw.dtype()
    # A dominant diagonal keeps the problem well conditioned, so float32 is enough for any sound method.
    rows = [draw_row(draw, d_source, (0, 1, -1)) for _ in range(d_source)]
    for i in range(d_source):
        rows[i][i] = d_source + draw.integer(0, 2)
    rows += draw.several(lambda: draw_row(draw, d_source, (1, 0, 2, -1)), 0, 1)
    truth = tensor([draw_row(draw, d_target) for _ in range(d_source)], dtype=dtype)
    errors: list[list[float]] = [[0] * d_target for _ in rows]
    if draw.maybe("noisy"):
        i, k = draw.integer(0, len(rows) - 1), draw.one_of([1, 2, -1, 0])
        error, copies = draw_row(draw, d_target, (1, -2, 3)), 1
        if draw.maybe():  # Row i gets a target of 0, and two equal rows make up for that.
            error, k, copies = (tensor(rows[i], dtype=dtype) @ truth / -2).tolist(), 1, 2
        rows += [[k * x for x in rows[i]]] * copies
        errors[i] = [copies * k * e for e in error]
        errors += [[-e for e in error]] * copies
    order, scale = draw.shuffled(range(len(rows))), draw.one_of([1, 100, 0.1]) if draw.maybe("scale") else 1
    source = tensor(rows, dtype=dtype)[order]
    target = source @ truth + tensor(errors, dtype=dtype)[order]
    source, target, atol = source / scale, target / scale, 1e-8 if dtype == torch.float64 else 2e-3
    return lambda probe, hint: probe(source, target).gives(truth, hint, rtol=0, atol=atol)
