"""Assignment 05: `sample`."""

from collections.abc import Callable
from functools import wraps

import numpy as np
import torch
from torch import Generator, Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("sample"), valid("sample")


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
    """A whole answer, right for T = 0, from a way to draw at T > 0."""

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


@is_wrong
@above_zero
def always_argmax(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return logits.argmax(-1)


@is_wrong
@above_zero
def ignores_logits(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(torch.ones_like(logits), g)


@is_wrong
@above_zero
def logits_as_weights(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).clamp(1e-9, 1e9), g)


@is_wrong
@above_zero
def softmax_twice(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t).softmax(-1), g)


@is_wrong
@above_zero
def ignores_t(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, 1), g)


@is_wrong
@above_zero
def multiplies_by_t(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, 1 / t), g)


@is_wrong
@above_zero
def t_after_the_noise(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return ((logits + gumbel(logits.shape, g)) / t).argmax(-1)


@is_wrong
@above_zero
def t_as_a_power(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(logits.softmax(-1) ** (1 / t), g)


@is_wrong
@above_zero
def small_t_is_zero(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g) if t > 1e-5 else logits.argmax(-1)


@is_wrong
@above_zero
def unshifted_exp(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw((logits / t).exp(), g)


@is_wrong
@above_zero
def global_shift(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(((logits - logits.max()) / t).exp(), g)


@is_wrong
@above_zero
def ignores_the_generator(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), None)


@is_wrong
@above_zero
def ignores_the_generator_for_one_row(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g if logits.dim() > 1 else None)


@is_wrong
@above_zero
def seeds_a_constant(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), Generator().manual_seed(0))


@is_wrong
@above_zero
def reseeds_every_call(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g and g.manual_seed(g.initial_seed()))


@is_wrong
@above_zero
def fresh_generator_for_none(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g or Generator())


@is_wrong
@above_zero
def one_draw_for_all_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (softened(logits, t).cumsum(-1) <= uniform((), g)).sum(-1)


@is_wrong
@above_zero
def noise_shared_by_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t + gumbel(logits.shape[-1:], g)).argmax(-1)


@is_wrong
@above_zero
def noise_shared_by_inner_rows(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    shape = logits.shape if logits.dim() < 3 else (len(logits), 1, *logits.shape[2:])
    return (logits / t + gumbel(shape, g)).argmax(-1)


@is_wrong
@above_zero
def first_row_for_all(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.reshape(-1, logits.shape[-1])[0], t).expand(logits.shape), g)


@is_wrong
@above_zero
def trailing_dimension(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).unsqueeze(-1)


@is_wrong
@above_zero
def squeezes(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t), g).squeeze()


@is_wrong
@above_zero
def two_dimensions_at_most(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return torch.multinomial(softened(logits, t), 1, generator=g).squeeze(-1)


@is_wrong
@above_zero
def cdf_one_too_low(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (by_inverse_cdf(logits, t, g) - 1).clamp(min=0)


@is_wrong
@above_zero
def cdf_one_too_high(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return by_inverse_cdf(logits, t, g) + 1


@is_wrong
@above_zero
def gumbel_with_the_wrong_sign(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t - gumbel(logits.shape, g)).argmax(-1)


@is_wrong
@above_zero
def normal_noise(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (logits / t + torch.randn(logits.shape, generator=g)).argmax(-1)


@is_wrong
@above_zero
def probabilities_times_uniform(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return (softened(logits, t) * uniform(logits.shape, g)).argmax(-1)


@is_wrong
@above_zero
def epsilon_on_probabilities(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits, t) + 1e-5, g)


@is_wrong
@above_zero
def clamps_logits(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.clamp(min=-1e9), t), g)


@is_wrong
@above_zero
def cuts_rare_tokens(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    probs = softened(logits, t)
    return draw(probs * (probs > probs.amax(-1, keepdim=True) / 100), g)


@is_wrong
@above_zero
def only_the_top_fifty(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    values, ids = softened(logits, t).topk(min(50, logits.shape[-1]))
    return ids.gather(-1, draw(values, g).unsqueeze(-1)).squeeze(-1)


@is_wrong
@above_zero
def divides_in_place(logits: Tensor, t: float, g: Generator | None) -> Tensor:
    return draw(softened(logits.div_(t), 1), g)


@is_wrong
def divides_by_zero(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
    return draw(softened(logits, temperature), generator)


@is_wrong
def tiny_t_for_zero(logits: Tensor, temperature: float = 1.0, generator: Generator | None = None) -> Tensor:
    return draw(softened(logits, temperature or 1e-10), generator)


@is_wrong
def argmax_of_the_batch(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    return draw(softened(logits, temperature), generator) if temperature else logits.argmax()


@is_wrong
def argmax_keeps_the_dimension(
    logits: Tensor, temperature: float = 1.0, generator: Generator | None = None
) -> Tensor:
    return draw(softened(logits, temperature), generator) if temperature else logits.argmax(-1, keepdim=True)
