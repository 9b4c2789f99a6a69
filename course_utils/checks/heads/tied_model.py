"""`TiedModel`. A model can be looked into, so most faults of its parts are proved by one call."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn, tensor

from course_utils.checks.failure import Diagnosis
from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.gradients import expect_gradient
from course_utils.checks.probe import Probe, Trial
from course_utils.checks.register import checks
from course_utils.checks.rows import stacked
from course_utils.checks.showing import Typed, code, show
from course_utils.checks.wording import say

# The errors of `nn.Module` that have one cause each.
ERRORS = {
    "tensor-for-parameter": r"cannot assign 'torch\.\w+Tensor' as parameter",
    "layer-for-parameter": r"cannot assign 'torch\.nn\.modules.* as parameter",
    "parameter-for-layer": r"cannot assign (parameter|'torch\.nn\.parameter\.Parameter') as child module",
    "writes-into-parameter": r"leaf Variable that requires grad is being used in an in-place",
    "no-forward": r'is missing the required "forward" function',
    "no-input": r"(Identity|ReLU|ZeroPad2d|ConstantPadNd|Linear|Embedding)\.forward\(\) missing 1",
    "layer-for-tensor": r"'(Embedding|Linear)' object is not subscr|operand type.*'(Embedding|Linear)'",
    "ids-and-vectors": r"argument #1 'indices' to have one of the following scalar types",
}


@dataclass(frozen=True)
class Setting:
    """A body, as code, and an embedding; and the scores that each id then leads to, worked out by hand."""

    body: str
    weight: list[list[float]]
    scores: list[list[float]]


TALL, WIDE = [[1.0, -1.0], [0.0, 2.0], [3.0, 1.0]], [[1.0, -2.0, 0.0], [2.0, 1.0, -1.0]]
SQUARE = [[1.0, -2.0], [3.0, 1.0]]
RELU = Setting("torch.nn.ReLU()", TALL, [[1.0, 0.0, 3.0], [-2.0, 4.0, 2.0], [2.0, 2.0, 10.0]])
# This body has one parameter, by which it multiplies the negative numbers.
SLOPE = Setting("torch.nn.PReLU(init=2.0)", WIDE, [[9.0, -2.0], [0.0, 7.0]])
SQUARE_SLOPE = Setting(SLOPE.body, SQUARE, [[9.0, -1.0], [1.0, 10.0]])
# This one moves each vector to the next position, and so its scores. The first position gets zeros.
DELAY = Setting(
    "torch.nn.ZeroPad2d((0, 0, 1, -1))", TALL, [[2.0, -2.0, 2.0], [-2.0, 4.0, 2.0], [2.0, 2.0, 10.0]]
)


def _proved(trial: Trial, cause: str, **rows: str) -> Diagnosis:
    failure = trial.fault(f"TiedModel.{cause}", **rows)
    failure.seen = cause  # Signatures tell neither one model nor one error from another.
    return failure


@contextmanager
def _reading_errors() -> Iterator[None]:
    try:
        yield
    except Diagnosis as failure:
        for cause, pattern in ERRORS.items():
            if failure.trial and re.search(pattern, str(failure.trial.error)):
                raise _proved(failure.trial, cause, **failure.rows) from failure.__cause__
        raise


def _built(trial: Trial) -> Any:
    """The model that a call of the class gave, provided that it has the layers that the contract names."""
    with _reading_errors():
        model = trial.returned()
    if not isinstance(model, nn.Module) or not hasattr(model, "_modules"):
        cause = "TiedModel.not-a-module" if not isinstance(model, nn.Module) else "slip.super-init"
        raise trial.fault(cause)
    size, dim, _ = trial.args
    for name, kind in [("embedding", nn.Embedding), ("head", nn.Linear)]:
        if not isinstance(getattr(model, name, None), kind):
            fault = "wrong-kind" if hasattr(model, name) else "missing"
            raise _proved(trial, f"{name}-{fault}", gave=show(model))
    embedding: Any = model.embedding
    if (shape := tuple(embedding.weight.shape)) != (size, dim):
        problem = say("row.shape", where="embedding.weight", found=shape, wanted=(size, dim))
        raise _proved(trial, "swapped-sizes" if shape == (dim, size) else "wrong-size", problem=problem)
    return model


def _model(probe: Probe, setting: Setting) -> Probe:
    """A probe of the model's `forward`."""
    weight = tensor(setting.weight)
    trial = probe(*weight.shape, Typed(setting.body))
    model = _built(trial)
    model.embedding.weight.data = weight
    prelude = f"model = TiedModel({len(weight)}, {weight.shape[1]}, {setting.body})"
    return probe.of("model", model, f"{prelude}\nmodel.embedding.weight.data = {code(weight)}")


def _gives(probe: Probe, setting: Setting, ids: Tensor, scores: Tensor, hint: str = "") -> None:
    model = _model(probe, setting)
    with _reading_errors():
        model(ids).gives(scores, hint, atol=1e-5)


def _plain(probe: Probe) -> Trial:
    return probe(3, 2, Typed("torch.nn.Identity()"))


@checks("TiedModel")
def layers(probe: Probe) -> None:
    _built(_plain(probe))


@checks("TiedModel")
def tied(probe: Probe) -> None:
    model = _built(trial := _plain(probe))
    head, embedding = model.head.weight, model.embedding.weight
    if head is embedding:
        return
    if head.shape != embedding.shape and torch.equal(head.t(), embedding):
        cause = "transposed"
    elif head.data_ptr() == embedding.data_ptr():
        cause = "shares-memory"
    else:
        cause = "copied" if torch.equal(head, embedding) else "untied"
    raise _proved(trial, cause, problem=say("TiedModel.asks.two-parameters"))


@checks("TiedModel")
def no_bias(probe: Probe) -> None:
    model = _built(trial := _plain(probe))
    if model.head.bias is not None:
        raise _proved(trial, "bias", gave=show(model))


@checks("TiedModel")
def owns_its_body(probe: Probe) -> None:
    model = _built(trial := probe(3, 2, Typed("torch.nn.Linear(2, 2)")))
    if not set(trial.args[2].parameters()) <= set(model.parameters()):
        raise _proved(trial, "body-not-owned", gave=show(model))


@checks("TiedModel")
def no_other_parameters(probe: Probe) -> None:
    model = _built(trial := _plain(probe))
    if set(model.parameters()) - {model.embedding.weight, *model.head.parameters()}:
        raise _proved(trial, "more-parameters", gave=show([name for name, _ in model.named_parameters()]))


@checks("TiedModel")
def trainable(probe: Probe) -> None:
    model = _built(trial := _plain(probe))
    if not model.embedding.weight.requires_grad:
        raise _proved(trial, "frozen")


@checks("TiedModel")
def forward(probe: Probe) -> None:
    _gives(probe, RELU, tensor([[0, 2]]), tensor([[[1.0, 0.0, 3.0], [2.0, 2.0, 10.0]]]))


@checks("TiedModel")
def no_batch(probe: Probe) -> None:
    _gives(probe, RELU, tensor([1, 0]), tensor([[-2.0, 4.0, 2.0], [1.0, 0.0, 3.0]]))


@checks("TiedModel")
def whole_sequences(probe: Probe) -> None:
    scores = tensor([[[0.0, 0.0, 0.0], [2.0, 2.0, 10.0]], [[0.0, 0.0, 0.0], [-2.0, 4.0, 2.0]]])
    _gives(probe, DELAY, tensor([[2, 0], [1, 1]]), scores)


def _learns(probe: Probe, setting: Setting, ids: Tensor, of_body: bool, expected: Tensor) -> None:
    """The gradient of the sum of the scores, for the shared matrix or for the body's parameter."""
    model: Any = _model(probe, setting)
    trial = model(ids)
    loss = trial.shaped_like(torch.zeros(*ids.shape, len(setting.weight))).sum()
    shared = model.answer.embedding.weight
    others = [parameter for parameter in model.answer.parameters() if parameter.shape == (1,)]
    if shared.requires_grad and (others or not of_body):  # The checks above report the rest.
        parameter = others[0] if of_body else shared
        if not parameter.requires_grad:
            raise _proved(trial, "frozen")
        expect_gradient(trial, loss, parameter, expected)


@checks("TiedModel")
def gradients(probe: Probe) -> None:
    _learns(probe, RELU, tensor([[2]]), False, tensor([[3.0, 1.0], [3.0, 1.0], [7.0, 3.0]]))


@checks("TiedModel")
def gradients_of_id_zero(probe: Probe) -> None:
    _learns(probe, RELU, tensor([[0, 0]]), False, tensor([[10.0, 0.0], [2.0, 0.0], [2.0, 0.0]]))


@checks("TiedModel")
def gradients_of_the_body(probe: Probe) -> None:
    _learns(probe, SLOPE, tensor([[0, 1]]), True, tensor([3.0]))


@cases("TiedModel", 30)
def from_tables(draw: Draw) -> Case:
    setting = draw.one_of([RELU, SLOPE, SQUARE_SLOPE, DELAY])
    batch, length, entries = draw.batch()[:2], draw.integer(1, 3), list(enumerate(setting.scores))

    def sequence() -> tuple[list[int], list[list[float]]]:
        chosen = [draw.one_of(entries) for _ in range(length)]
        scores = [row for _, row in chosen]
        return [i for i, _ in chosen], [[0.0] * len(entries), *scores[:-1]] if setting is DELAY else scores

    ids, scores = stacked(batch, sequence, torch.float32)
    return lambda probe, hint: _gives(probe, setting, ids, scores, hint)
