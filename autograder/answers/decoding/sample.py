"""Assignment 05: `sample`."""

import secrets
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "sample"), valid("sample")


def draw(weights: Tensor, g: Generator | None) -> Tensor:
    return torch.multinomial(weights.reshape(-1, weights.shape[-1]), 1, generator=g).reshape(
        weights.shape[:-1]
    )


def uniform(shape: tuple[int, ...], g: Generator | None) -> Tensor:
    return torch.rand(shape, generator=g, dtype=torch.float64)


def gumbel(shape: tuple[int, ...], g: Generator | None) -> Tensor:
    return -(-uniform(shape, g).log()).log()


def softened(logits: Tensor, t: float) -> Tensor:
    return (logits.double() / t).softmax(-1)


def above_zero(formula: Callable[[Tensor, float, Generator | None], Tensor]) -> Callable[..., Tensor]:
    """Build a whole answer from a way to draw at T > 0. It is right for T = 0."""

    @wraps(formula)
    def answer(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
        return formula(logits, temperature, generator) if temperature else logits.argmax(-1)

    return answer


@is_valid
@above_zero
def by_inverse_cdf(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    below = softened(logits, t).cumsum(-1) <= uniform((*logits.shape[:-1], 1), g)
    return below.sum(-1).clamp(max=logits.shape[-1] - 1)


@is_valid
@above_zero
def by_searchsorted_in_float32(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    cdf = (logits.float() / t).softmax(-1).cumsum(-1)
    point = torch.rand((*logits.shape[:-1], 1), generator=g) * cdf[..., -1:]
    return torch.searchsorted(cdf, point, right=True).squeeze(-1)


@is_valid
@above_zero
def by_gumbel_max(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t - logits.amax(-1, keepdim=True) / t + gumbel(logits.shape, g)).argmax(-1)


@is_valid
@above_zero
def by_plain_gumbel_max_in_float32(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t - (-torch.rand(logits.shape, generator=g).log()).log()).argmax(-1)


@is_valid
@above_zero
def by_exponential_race(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    probs = softened(logits, t)
    return (probs / torch.empty_like(probs).exponential_(generator=g)).argmax(-1)


@is_valid
@above_zero
def row_by_row(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    ids = [int(draw(softened(row, t), g)) for row in logits.reshape(-1, logits.shape[-1])]
    return torch.tensor(ids).reshape(logits.shape[:-1])


@is_valid
@above_zero
def in_numpy(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    rng = np.random.default_rng(int(torch.randint(2**62, (), generator=g)))
    return torch.as_tensor(((logits.numpy() / t) + rng.gumbel(size=logits.shape)).argmax(-1))


@is_valid
@above_zero
def as_int32(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).int()


@is_wrong("always-best")
@above_zero
def always_argmax(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return logits.argmax(-1)


@is_wrong("uniform")
@above_zero
def ignores_logits(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(torch.ones_like(logits), g)


@is_wrong("logits-as-weights", "missing-softmax")
@above_zero
def logits_as_weights(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).clamp(1e-9, 1e9), g)


@is_wrong("softmax-twice", "needless-softmax")
@above_zero
def softmax_twice(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t).softmax(-1), g)


@is_wrong("temperature.no-effect")
@above_zero
def ignores_t(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, 1), g)


@is_wrong("temperature.multiplies")
@above_zero
def multiplies_by_t(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, 1 / t), g)


@is_wrong("temperature.no-effect")
@above_zero
def t_after_the_noise(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return ((logits + gumbel(logits.shape, g)) / t).argmax(-1)


@is_wrong("temperature.tiny")
@above_zero
def t_as_a_power(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(logits.softmax(-1) ** (1 / t), g)


@is_wrong("temperature.greedy")
@above_zero
def small_t_is_zero(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g) if t > 1e-5 else logits.argmax(-1)


@is_wrong("softmax.no-shift")
@above_zero
def unshifted_exp(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).exp(), g)


@is_wrong("softmax.one-shift", "missing-axis")
@above_zero
def global_shift(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(((logits - logits.max()) / t).exp(), g)


@is_wrong("ignores-generator")
@above_zero
def ignores_the_generator(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), None)


@is_wrong("ignores-generator")
@above_zero
def ignores_the_generator_for_one_row(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g if logits.dim() > 1 else None)


@is_wrong("fixed-seed")
@above_zero
def seeds_a_constant(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), Generator().manual_seed(0))


@is_wrong("restarts")
@above_zero
def reseeds_every_call(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g and g.manual_seed(g.initial_seed()))


@is_wrong("restarts-without-generator")
@above_zero
def fresh_generator_for_none(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g or Generator())


@is_wrong("one-draw")
@above_zero
def one_draw_for_all_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (softened(logits, t).cumsum(-1) <= uniform((), g)).sum(-1)


@is_wrong("one-draw")
@above_zero
def noise_shared_by_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t + gumbel(logits.shape[-1:], g)).argmax(-1)


@is_wrong("shared-noise")
@above_zero
def noise_shared_by_inner_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    shape = logits.shape if logits.dim() < 3 else (len(logits), 1, *logits.shape[2:])
    return (logits / t + gumbel(shape, g)).argmax(-1)


@is_wrong("one-row-for-all")
@above_zero
def first_row_for_all(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.reshape(-1, logits.shape[-1])[0], t).expand(logits.shape), g)


@is_wrong("extra-dimension", "needless-call")
@above_zero
def trailing_dimension(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).unsqueeze(-1)


@is_wrong("lost-dimension", "needless-call")
@above_zero
def squeezes(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).squeeze()


@is_wrong("two-dimensions")
@above_zero
def two_dimensions_at_most(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g).squeeze(-1)


@is_wrong("off-by-one")
@above_zero
def cdf_one_too_low(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (by_inverse_cdf(logits, t, g) - 1).clamp(min=0)


@is_wrong("symptom.not-in-vocabulary", "off-by-one", "slip.off-by-one")
@above_zero
def cdf_one_too_high(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return by_inverse_cdf(logits, t, g) + 1


@is_wrong("wrong-noise")
@above_zero
def gumbel_with_the_wrong_sign(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t - gumbel(logits.shape, g)).argmax(-1)


@is_wrong("wrong-noise")
@above_zero
def normal_noise(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t + torch.randn(logits.shape, generator=g)).argmax(-1)


@is_wrong("wrong-noise")
@above_zero
def probabilities_times_uniform(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (softened(logits, t) * uniform(logits.shape, g)).argmax(-1)


@is_wrong("draws-impossible")
@above_zero
def epsilon_on_probabilities(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t) + 1e-5, g)


@is_wrong("draws-impossible", "needless-call")
@above_zero
def clamps_logits(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.clamp(min=-1e9), t), g)


@is_wrong("cuts-rare")
@above_zero
def cuts_rare_tokens(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    probs = softened(logits, t)
    return draw(probs * (probs > probs.amax(-1, keepdim=True) / 100), g)


@is_wrong("cuts-rare")
@above_zero
def only_the_top_fifty(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    values, ids = softened(logits, t).topk(min(50, logits.shape[-1]))
    return ids.gather(-1, draw(values, g).unsqueeze(-1)).squeeze(-1)


@is_wrong("changes-tensor")
@above_zero
def divides_in_place(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.div_(t), 1), g)


@is_wrong("temperature.zero")
def divides_by_zero(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
    return draw(softened(logits, temperature), generator)


@is_wrong("tiny-for-zero")
def tiny_t_for_zero(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
    return draw(softened(logits, temperature or 1e-10), generator)


@is_wrong("shape-at-zero", "missing-axis")
def argmax_of_the_batch(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    return draw(softened(logits, temperature), generator) if temperature else logits.argmax()


@is_wrong("shape-at-zero", "needless-keepdim")
def argmax_keeps_the_dimension(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    return draw(softened(logits, temperature), generator) if temperature else logits.argmax(-1, keepdim=True)


def at_zero(greedy: Callable[[Tensor], Any]) -> Callable[..., Tensor]:
    """Build a whole answer from a rule for T = 0. It is right for T > 0."""

    @wraps(greedy)
    def answer(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Any:
        return draw(softened(logits, temperature), generator) if temperature else greedy(logits)

    return answer


@is_wrong("value-at-zero", "values-or-indices", "wrong-function")
@at_zero
def largest_logit(logits: Tensor) -> Tensor:
    return logits.max(-1).values


@is_wrong("not-argmax", "wrong-function")
@at_zero
def argmin(logits: Tensor) -> Tensor:
    return logits.argmin(-1)


@is_wrong("one-hot-at-zero")
@at_zero
def one_hot(logits: Tensor) -> Tensor:
    return torch.nn.functional.one_hot(logits.argmax(-1), logits.shape[-1])


@is_wrong("tiny-for-zero", "needless-softmax")
@at_zero
def argmax_of_probabilities(logits: Tensor) -> Tensor:
    return logits.softmax(-1).argmax(-1)


@is_wrong("shape-at-zero")
@at_zero
def argmax_not_reshaped(logits: Tensor) -> Tensor:
    return logits.reshape(-1, logits.shape[-1]).argmax(-1)


@is_wrong("temperature.zero")
def gumbel_max_divides_by_zero(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    return (logits / temperature + gumbel(logits.shape, generator)).argmax(-1)


@is_wrong("temperature.zero")
def divides_before_the_branch(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    probs = softened(logits, temperature)
    return draw(probs, generator) if temperature else probs.argmax(-1)


@is_wrong("always-best")
def greedy_by_default(logits: Tensor, temperature: float = 0.0, generator: Generator | None = None) -> Tensor:
    return draw(softened(logits, temperature), generator) if temperature else logits.argmax(-1)


@is_wrong("not-softmax")
@above_zero
def sigmoid_for_softmax(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).sigmoid(), g)


@is_wrong("not-softmax")
@above_zero
def minus_the_logits(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(-logits, t), g)


@is_wrong("ranks")
@above_zero
def place_in_the_sorted_row(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t).sort(descending=True).values, g)


@is_wrong("temperature.wrong-use")
@above_zero
def divides_twice(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits / t, t), g)


@is_wrong("wrong-noise")
@above_zero
def uniform_noise(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t + uniform(logits.shape, g)).argmax(-1)


@is_wrong("wrong-noise")
@above_zero
def probabilities_plus_uniform(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (softened(logits, t) + uniform(logits.shape, g)).argmax(-1)


@is_wrong("temperature.tiny")
@above_zero
def epsilon_in_t(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t + 1e-6), g)


@is_wrong("one-row-for-all")
@above_zero
def last_row_for_all(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.reshape(-1, logits.shape[-1])[-1], t).expand(logits.shape), g)


@is_wrong("not-reshaped")
@above_zero
def flat_result(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).flatten()


@is_wrong("not-reshaped")
@above_zero
def column_of_ids(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).reshape(-1, 1)


@is_wrong("not-reshaped")
@above_zero
def flat_and_squeezed(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).flatten().squeeze()


@is_wrong("extra-dimension", TWO_MISTAKES)
@above_zero
def bare_multinomial(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g)


@is_wrong("lost-dimension", "missing-axis", TWO_MISTAKES)
@above_zero
def bare_multinomial_squeezed(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g).squeeze()


@is_wrong("tensor.one-row-only")
@above_zero
def first_draw_only(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g)[0]


@is_wrong("tensor.one-row-only")
@above_zero
def through_a_plain_int(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.tensor(torch.multinomial(softened(logits, t), 1, generator=g).item())


@is_wrong("tensor.batch-only", "wrong-axis")
@above_zero
def squeezes_dimension_one(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    rows = softened(logits, t).flatten(0, -2)
    return torch.multinomial(rows, 1, generator=g).reshape(logits.shape[:-1])


@is_wrong("tensor.batch-only")
@above_zero
def takes_the_first_column(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g)[:, 0]


@is_wrong("used-none")
@above_zero
def needs_a_generator(logits: Tensor, t: float, g: Any) -> Tensor:
    return draw(softened(logits, t), g) if g.device else logits


@is_wrong("temperature-shape")
@above_zero
def no_t_for_one_row(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t if logits.dim() > 1 else 1), g)


@is_wrong("temperature-shape")
@above_zero
def no_t_for_more_dimensions(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t if logits.dim() < 3 else 1), g)


@is_wrong("ignores-generator")
@above_zero
def no_generator_for_more_dimensions(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g if logits.dim() < 3 else None)


@is_wrong("other-stream")
@above_zero
def random_seed_for_none(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g or Generator().manual_seed(secrets.randbits(32)))


@is_wrong("filter.zero-logit")
@above_zero
def zero_logits_are_masked(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.masked_fill(logits == 0, -1e4), t), g)


@is_wrong("temperature.greedy")
@above_zero
def greedy_unless_t_is_one(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g) if t == 1 else logits.argmax(-1)


@is_wrong("temperature.greedy")
@above_zero
def greedy_below_one(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g) if t >= 1 else logits.argmax(-1)


@is_wrong("uniform", "wrong-axis")
@above_zero
def softmax_across_the_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).softmax(0), g)


@is_wrong("not-softmax")
@above_zero
def sizes_of_log_probabilities(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).log_softmax(-1).abs().clamp(1e-9, 1e9), g)


@is_wrong("not-argmax")
@at_zero
def best_starts_from_zero(logits: Tensor) -> Any:
    return logits.clamp(min=0).argmax(-1)


@is_wrong("one-hot-at-zero")
@at_zero
def one_hot_of_floats(logits: Tensor) -> Any:
    return one_hot(logits).to(logits.dtype)


@is_wrong("not-ids")
@above_zero
def probability_of_the_draw(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    probs = softened(logits, t)
    return probs.gather(-1, draw(probs, g).unsqueeze(-1)).squeeze(-1)


@is_wrong("not-ids")
@above_zero
def probabilities_for_ids(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return softened(logits, t)
