"""Public checks for assignment 03."""

from math import log

import torch
from torch import nn, tensor

from course_utils.checks.gradients import expect_gradient
from course_utils.checks.probe import Probe, Trial
from course_utils.checks.runner import checks

WEIGHT = [[1.0, 0.0], [0.0, -2.0], [1.0, 1.0]]
SCORE = "Token v's score is the dot product of the hidden state with row v of `weight`, plus `bias[v]`."


@checks("head_logits")
def dot_products(probe: Probe) -> None:
    expected = tensor([2.0, -6.0, 5.0])
    sharper = {"Those are probabilities. A head returns raw scores.": expected.softmax(-1)}
    probe(tensor([2.0, 3.0]), tensor(WEIGHT)).gives(expected, SCORE, sharper)
    sharper = {"That uses the columns of `weight`. Transpose it.": tensor([1.0, 2.0])}
    probe(tensor([1.0, 0.0]), tensor([[1.0, 2.0], [3.0, 4.0]])).gives(tensor([1.0, 3.0]), SCORE, sharper)


@checks("head_logits")
def with_a_bias(probe: Probe) -> None:
    probe(tensor([2.0, 3.0]), tensor(WEIGHT), bias=tensor([0.5, 0.0, -1.0])).gives(
        tensor([2.5, -6.0, 4.0]), f"{SCORE} Test for it with `bias is not None`."
    )


@checks("head_logits")
def every_position(probe: Probe) -> None:
    hint = "Hidden states of shape (..., d) give scores of shape (..., V): every position is kept."
    weight, bias = tensor(WEIGHT, dtype=torch.float64), tensor([0.1, 0.2, 0.3], dtype=torch.float64)
    for shape in [(1,), (4,), (2, 3), (2, 1, 2)]:
        x, y = torch.randn(2, *shape, dtype=torch.float64)
        hidden, scores = torch.stack([x, y], -1), torch.stack([x, -2 * y, x + y], -1)
        probe(hidden, weight).gives(scores, hint, rtol=0, atol=1e-12)
        probe(hidden, weight, bias=bias).gives(scores + bias, hint, rtol=0, atol=1e-12)


FIRST, SECOND, THIRD = [0.1, 0.2, 0.7], [0.3, 0.6, 0.1], [0.5, 0.25, 0.25]


@checks("next_token_loss")
def shifted_targets(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND]]).log() + 1, tensor([[1, 2]]), 0).gives(
        tensor(-log(0.7)),
        "Position t predicts id t + 1. The loss is minus the log of that id's softmax probability.",
        {
            "Nothing is shifted: each position is scored on its own id.": tensor(-log(0.2 * 0.1) / 2),
            "The shift goes the wrong way: drop the last logits and the first id.": tensor(-log(0.6)),
            "Softmax was applied twice. `cross_entropy` takes raw logits.": -tensor(FIRST).log_softmax(0)[2],
        },
    )
    probe(tensor([[FIRST, SECOND, THIRD]]).log(), tensor([[1, 1, 1]]), 0).gives(
        tensor(-log(0.2 * 0.6) / 2), "Take the mean over the T - 1 targets, not their sum."
    )


@checks("next_token_loss")
def padding(probe: Probe) -> None:
    logits = tensor([[FIRST, SECOND, THIRD]]).log()
    hint = "A position is left out, of the sum and of the count, when its target is `pad_id`."
    probe(logits, tensor([[1, 2, 0]]), 0).gives(tensor(-log(0.7)), hint)
    probe(logits, tensor([[1, 0, 2]]), 2).gives(tensor(-log(0.1)), f"{hint} `pad_id` need not be 0.")
    probe(logits, tensor([[2, 2, 1]]), 2).gives(tensor(-log(0.6)), f"{hint} Its input does not matter.")


@checks("next_token_loss")
def one_mean_for_the_batch(probe: Probe) -> None:
    logits = tensor([[FIRST, SECOND, THIRD], [THIRD, FIRST, SECOND]], dtype=torch.float64).log()
    hint = "Shift inside each row, then take one mean over all real targets, not a mean of the rows' means."
    probe(logits, tensor([[2, 2, 0], [0, 0, 1]]), 1).gives(tensor(-log(0.7 * 0.3 * 0.5) / 3), hint)


@checks("next_token_loss")
def extreme_logits(probe: Probe) -> None:
    hint = "The log of a softmax is -inf for an unlikely target. Use `log_softmax` or `cross_entropy`."
    probe(tensor([[[1000.0, 0.0], [0.0, 0.0]]]), tensor([[0, 1]]), 0).gives(tensor(1000.0), hint)


def built(trial: Trial) -> nn.Module:
    """The model that a call of the class gave, provided that it has the parts that the contract names."""
    trial.satisfies(
        lambda model: (
            isinstance(model, nn.Module)
            and isinstance(getattr(model, "embedding", None), nn.Embedding)
            and isinstance(getattr(model, "head", None), nn.Linear)
        ),
        "an nn.Module with an nn.Embedding and an nn.Linear",
        "Call `super().__init__()`, then set `self.embedding` and `self.head`.",
    )
    model: nn.Module = trial.result
    return model


@checks("TiedModel")
def one_parameter(probe: Probe) -> None:
    trial = probe(3, 2, nn.Identity())
    built(trial)
    trial.satisfies(
        lambda model: model.head.weight is model.embedding.weight,
        "head.weight is embedding.weight",
        "Equal numbers or shared memory are not enough. Assign the embedding's own parameter to the head.",
    ).satisfies(
        lambda model: [(tuple(p.shape), p.requires_grad) for p in model.parameters()] == [((3, 2), True)],
        "one trainable parameter, of shape (3, 2)",
        "The tied matrix is (vocab_size, dim), and the head has no bias.",
    )


@checks("TiedModel")
def owns_its_body(probe: Probe) -> None:
    body = nn.Linear(2, 2)
    trial = probe(3, 2, body)
    owned = [p for p in built(trial).parameters() if p is body.weight]
    hint = (
        "Store `body` itself as an attribute, so that `parameters()` finds its weights and they get trained."
    )
    trial.satisfies(lambda _: owned, "the body's weights among the parameters", hint)


@checks("TiedModel")
def forward_and_backward(probe: Probe) -> None:
    model = built(probe(3, 2, nn.ReLU()))
    weight = model.get_parameter("embedding.weight")
    weight.data = tensor([[1.0, -1.0], [0.0, 2.0], [3.0, 1.0]])
    scores = tensor([[1.0, 0.0, 3.0], [-2.0, 4.0, 2.0], [2.0, 2.0, 10.0]])
    forward = Probe("model", model, strict=True)
    hint = (
        "Embed, run the body, apply the head, and keep every raw score. Here the body is a ReLU "
        f"and the embedding is {weight.tolist()}."
    )
    for ids in (tensor([0, 2]), tensor([[1, 0, 2]]), torch.randint(3, (2, 2, 4))):
        forward(ids).gives(scores[ids], hint)
    trial = forward(tensor([0]))
    hint = "The matrix learns in both of its roles, so gradients must reach it through both, for every id."
    expected = tensor([[3.0, 0.0], [0.0, 0.0], [1.0, 0.0]])
    expect_gradient(trial, trial.shaped_like(scores[:1], hint)[0, 2], weight, expected, hint)
