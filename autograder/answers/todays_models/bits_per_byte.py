"""Assignment 09: `bits_per_byte`."""

import math
from functools import partial

import torch

from autograder.answers import valid, wrong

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


@is_wrong("times-ln-2", "wrong-operator")
def times_ln_2(log_probs: list[float], text: str) -> float:
    return -sum(log_probs) * math.log(2) / len(text.encode())


@is_wrong("sign")
def sign(log_probs: list[float], text: str) -> float:
    return -bits(log_probs) / len(text.encode())


@is_wrong("per-token")
def per_token(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(log_probs)


@is_wrong("mean-over-bytes")
def mean_over_bytes(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(log_probs) / len(text.encode())


@is_wrong("per-character")
def per_character(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(text)


@is_wrong("total")
def total(log_probs: list[float], text: str) -> float:
    return bits(log_probs)


@is_wrong("strips", "needless-call")
def strips(log_probs: list[float], text: str) -> float:
    return bits(log_probs) / len(text.strip().encode())


@is_wrong("underflows")
def underflows(log_probs: list[float], text: str) -> float:
    return -math.log2(math.prod(map(math.exp, log_probs))) / len(text.encode())


@is_wrong("symptom.tensor-for-plain")
def as_a_tensor(log_probs: list[float], text: str) -> float:
    return torch.tensor(bits(log_probs)) / len(text.encode())  # type: ignore[return-value]
