"""Assignment 03: `head_logits`."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear, normalize

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "head_logits"), valid("head_logits")


def plus(scores: Tensor, bias: Tensor | None) -> Tensor:
    return scores if bias is None else scores + bias


@is_valid
def by_linear(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias)


@is_valid
def by_einsum(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.einsum("...d,vd->...v", hidden, weight) + (0 if bias is None else bias)


@is_wrong("scores.columns", "transpose")
def no_transpose(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight.T, bias)


@is_wrong("scores.columns")
def transposes_only_when_it_must(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight.T if len(weight) == hidden.shape[-1] else weight, bias)


@is_wrong("reshapes")
def reshapes_the_weight(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.reshape(weight.shape[1], -1), bias)


@is_wrong("one-state-only")
def weight_first(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(weight @ hidden, bias)


@is_wrong("one-state-only")
def dot_by_dot(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.stack([torch.dot(hidden, row) for row in weight]), bias)


@is_wrong("one-state-only", "missing-axis")
def sums_each_product_whole(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.stack([(hidden * row).sum() for row in weight]), bias)


@is_wrong("one-state-only", "missing-dimension")
def broadcasts_one_state(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((hidden * weight).sum(-1), bias)


@is_wrong("tokens-first")
def tokens_first(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(weight @ hidden.permute(*reversed(range(hidden.dim()))), bias)


@is_wrong("tokens-first", "wrong-axis", "missing-axis")
def stacks_tokens_first(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.stack([hidden @ row for row in weight]), bias)


@is_wrong("tokens-first")
def bias_inside_tokens_first(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).movedim(-1, 0)


@is_wrong("tensor.fixed-rank")
def transposes_twice(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((weight @ hidden.t()).t(), bias)


@is_wrong("wrong-sum")
def elementwise(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden * weight, bias)


@is_wrong("wrong-sum", "elementwise-or-matrix")
def elementwise_transposed(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden * weight.T, bias)


@is_wrong("wrong-sum", "missing-axis", TWO_MISTAKES)
def one_sum(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((hidden * weight).sum(), bias)


@is_wrong("scores.scaled", "wrong-function")
def mean_of_products(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((hidden[..., None, :] * weight).mean(-1), bias)


@is_wrong("cosine")
def cosines(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(normalize(hidden, dim=-1), normalize(weight, dim=-1), bias)


@is_wrong("scores.scaled")
def scaled(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T / weight.shape[1] ** 0.5, bias)


@is_wrong("no-bias", "not-passed-on")
def drops_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight)


@is_wrong("bias-not-added")
def subtracts_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, None if bias is None else -bias)


@is_wrong("bias-not-added")
def multiplies_by_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight) * (1 if bias is None else bias)


@is_wrong("bias-not-added")
def bias_twice(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(linear(hidden, weight, bias), bias)


@is_wrong("bias-not-added")
def bias_in_the_sum(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, None if bias is None else bias * weight.shape[1])


@is_wrong("bias-first")
def bias_on_the_weight(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return hidden @ plus(weight.T, bias)


@is_wrong("bias-first")
def bias_on_the_state(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden, bias) @ weight.T


@is_wrong("bias-not-by-token")
def bias_as_a_column(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T, None if bias is None else bias[:, None])


@is_wrong("bias-not-by-token")
def first_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T, None if bias is None else bias[0])


@is_wrong("bias-not-by-token")
def summed_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T, None if bias is None else bias.sum())


@is_wrong("bias-not-added")
def bias_alone(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return hidden @ weight.T if bias is None else bias.clone()


@is_wrong("needs-bias", "used-none")
def always_adds(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return hidden @ weight.T + bias  # type: ignore[operator]


@is_wrong("truthiness")
def truth_of_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias if bias else None)


@is_wrong("scores.softmax", "needless-softmax")
def applies_softmax(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).softmax(-1)


@is_wrong("scores.softmax", "needless-softmax")
def applies_log_softmax(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).log_softmax(-1)


@is_wrong("scores.activation", "needless-call")
def applies_relu(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).relu()


@is_wrong("scores.activation")
def applies_sigmoid(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).sigmoid()


@is_wrong("scores.best-token")
def best_token(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).argmax(-1)


@is_wrong("scores.positions")
def last_position_only(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden[:, -1] if hidden.dim() == 3 else hidden, weight, bias)


@is_wrong("scores.positions")
def last_of_any_positions(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden[..., -1, :] if hidden.dim() > 1 else hidden, weight, bias)


@is_wrong("layer.fixed-rank")
def matrices_only(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return by_einsum(hidden, weight, bias) if hidden.dim() == 2 else torch.mm(hidden, weight.T)


@is_wrong("layer.fixed-rank")
def three_dimensions_only(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.einsum("btd,vd->btv", hidden, weight), bias)


@is_wrong("tensor.batch-only")
def needs_a_batch(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.stack([linear(state, weight) for state in hidden]), bias)


@is_wrong("layer.flattens")
def flattens(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden.reshape(-1, weight.shape[1]), weight, bias)


@is_wrong("layer.squeezes", "needless-call")
def squeezes(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).squeeze()


@is_wrong("layer.float32-only")
def float_state(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden.float(), weight, bias)


@is_wrong("tensor.precision")
def through_float32(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(linear(hidden.float(), weight.float()).to(hidden.dtype), bias)


@is_wrong("no-bias")
def no_bias_for_one_state(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias if hidden.dim() > 1 else None)


@is_wrong("no-bias")
def no_bias_for_a_batch(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias if hidden.dim() < 3 else None)


@is_wrong("tensor.precision")
def bias_through_float32(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T, None if bias is None else bias.float())


@is_wrong("wrong-sum", "wrong-axis")
def sums_over_the_tokens(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((hidden[..., None, :] * weight).sum(-2), bias)


@is_wrong("scores.activation", "needless-call")
def applies_tanh(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).tanh()


@is_wrong("scores.activation", "needless-call")
def applies_exp(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).exp()


@is_wrong("cosine")
def unit_rows(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, normalize(weight, dim=-1), bias)


@is_wrong("cosine")
def unit_state(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(normalize(hidden, dim=-1), weight, bias)


@is_wrong("needs-bias")
def ones_for_no_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return hidden @ weight.T + (1 if bias is None else bias)


@is_wrong("layer.fixed-rank")
def transposes_the_last_two(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus((weight @ hidden.mT).mT, bias)


@is_wrong("changes-requires-grad")
def freezes(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight.requires_grad_(False), bias)


@is_wrong("bias-not-by-token", "needless-call")
def mean_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(hidden @ weight.T, None if bias is None else bias.mean())


@is_wrong("reduced", "needless-call")
def sums_the_scores(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).sum(-1)


@is_wrong("reduced")
def best_score(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).amax(-1)


@is_wrong("ignores-weight")
def a_random_layer(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.nn.Linear(*weight.shape[::-1]).forward(hidden), bias)


@is_wrong("ignores-weight")
def a_random_layer_without_a_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return plus(torch.nn.Linear(weight.shape[1], len(weight), bias=False).forward(hidden), bias)
