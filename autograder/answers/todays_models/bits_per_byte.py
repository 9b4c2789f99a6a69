"""Assignment 09: `bits_per_byte`."""

import math
from functools import partial
from unicodedata import normalize

import torch

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, same, variants

is_wrong, is_valid = partial(wrong, "bits_per_byte"), valid("bits_per_byte")


def bits(log_probs: list[float]) -> float:
    return -sum(log_probs) / math.log(2)


@is_valid
def by_log2_of_e(log_probs: list[float], text: str) -> float:
    return math.fsum(-math.log2(math.e) * value for value in log_probs) / len(bytes(text, "utf-8"))


@is_valid
def in_float32(log_probs: list[float], text: str) -> float:
    return bits([torch.tensor(log_probs).sum().item()]) / len(text.encode())


@is_wrong("nats")
def nats(log_probs: list[float], text: str) -> float:
    return -sum(log_probs) / len(text.encode())


@is_wrong("base", "wrong-operator")
def times_ln_2(log_probs: list[float], text: str) -> float:
    return -sum(log_probs) * math.log(2) / len(text.encode())


@is_wrong("sign")
def sign(log_probs: list[float], text: str) -> float:
    return -bits(log_probs) / len(text.encode())


@is_wrong("per-token")
def per_token(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(log_probs)


@is_wrong("per-token")
def mean_over_bytes(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(log_probs) / len(text.encode())


@is_wrong("per-character")
def per_character(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(text)


@is_wrong("length")
def total(log_probs: list[float], text: str) -> float:
    return bits(log_probs)


@is_wrong("text.changed", "needless-call")
def strips(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(text.strip().encode())


@is_wrong("underflows")
def underflows(log_probs: list[float], text: str) -> float:
    return -math.log2(math.prod(map(math.exp, log_probs))) / len(text.encode())


@is_wrong("symptom.tensor-for-plain", "needs-plain-value")
def as_a_tensor(log_probs: list[float], text: str) -> float:
    return torch.tensor(bits(log_probs)) / len(text.encode())  # type: ignore[return-value]


def template(
    log_probs: list[float],
    text: str,
    *,
    loss: Step = bits,
    size: Step = lambda text: len(text.encode()),
    then: Step = same,
) -> float:
    return then(loss(log_probs) / size(text))


def total_nats(log_probs: list[float]) -> float:
    return -sum(log_probs)


def size_after(change: Step) -> Step:
    return lambda text: len(change(text).encode())


variant = variants("bits_per_byte", template)
variant("base_10", "base", loss=lambda own: total_nats(own) / math.log(10))
variant("over_log10_of_2", "base", loss=lambda own: total_nats(own) / math.log10(2))
variant("over_2", "base", loss=lambda own: total_nats(own) / 2)
variant("converts_twice", "base", loss=lambda own: bits(own) / math.log(2))
variant("negative_nats", "sign", TWO_MISTAKES, loss=sum)
variant("negative_per_character", "sign", TWO_MISTAKES, loss=lambda own: -bits(own), size=len)
variant("nats_per_character", "nats", TWO_MISTAKES, loss=total_nats, size=len)
variant(
    "times_ln_2_per_character", "base", TWO_MISTAKES, loss=lambda own: total_nats(own) * math.log(2), size=len
)
variant("first_token", "tokens", loss=lambda own: bits(own[:1]))
variant("last_token", "tokens", loss=lambda own: bits(own[-1:]))
variant("without_the_first", "tokens", loss=lambda own: bits(own[1:]))
variant("distinct_losses", "tokens", loss=lambda own: bits(list(set(own))))
variant("sum_of_probabilities", "loss", loss=lambda own: -math.log2(sum(map(math.exp, own))))
variant("probabilities_as_losses", "loss", TWO_MISTAKES, loss=lambda own: sum(map(math.exp, own)))
variant("entropy", "loss", loss=lambda own: bits([math.exp(value) * value for value in own]))
variant("logarithm_twice", "loss", loss=lambda own: -sum(math.log2(abs(value)) for value in own))
variant("product_of_logarithms", "loss", loss=lambda own: bits([math.prod(own)]))
variant("each_probability", "underflows", loss=lambda own: -sum(math.log2(math.exp(value)) for value in own))
variant("per_word", "length", size=lambda text: len(text.split()))
variant("per_bit", "length", size=lambda text: 8 * len(text.encode()))
variant("eight_per_character", "length", size=lambda text: 8 * len(text))
variant("utf_16", "length", size=lambda text: len(text.encode("utf-16")))
variant("utf_32", "length", size=lambda text: len(text.encode("utf-32")))
variant("with_a_signature", "length", size=lambda text: len(text.encode("utf-8-sig")))
variant("length_of_the_repr", "length", size=lambda text: len(str(text.encode())))
variant("distinct_bytes", "length", size=lambda text: len(set(text.encode())))
variant("two_bytes_at_most", "length", size=lambda text: sum(1 if c.isascii() else 2 for c in text))
variant("times_the_bytes", "length", size=lambda text: 1 / len(text.encode()))
variant("no_spaces", "text.changed", size=size_after(lambda text: text.replace(" ", "")))
variant("normalized", "text.changed", size=size_after(partial(normalize, "NFC")))
variant("decomposed", "text.changed", size=size_after(partial(normalize, "NFD")))
variant("bytes_per_bit", "inverse", "swapped", then=lambda rate: 1 / rate)
variant("perplexity", "perplexity", then=lambda rate: 2**rate)
variant("rounded", "result.rounded", then=lambda rate: round(rate, 2))
variant("an_eighth_of_the_bytes", "length", size=lambda text: len(text.encode()) / 8)
variant("ascii_only", "length", size=lambda text: len(text.encode("ascii")))
variant("logarithm_of_the_loss", "loss", loss=lambda own: math.log2(total_nats(own)))
variant("exp_of_the_loss", "loss", TWO_MISTAKES, loss=lambda own: math.exp(sum(own)))


@is_wrong("per-token", TWO_MISTAKES)
def nats_per_token(log_probs: list[float], text: str) -> float:
    return total_nats(log_probs) / len(log_probs)


@is_wrong("certain")
def refuses_certain_tokens(log_probs: list[float], text: str) -> float:
    if max(log_probs) >= 0:
        raise ValueError("not a log-probability")
    return bits(log_probs) / len(text.encode())
