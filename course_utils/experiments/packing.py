"""An encoder that spends nothing on padding: a batch goes through its layers as one row of real tokens.

All arms get the same batches, which are sorted by the original tokenizer's lengths. With padding, an adapted
model would pay again for most of the tokens that it saves.
"""

from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AttentionInterface

ATTENTION = "within_each_text"
# Their layers know a position only through its embedding, and take their attention from the registry.
PACKABLE = ("bert", "roberta", "xlm-roberta")


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    *,
    real: torch.Tensor,
    scaling: float,
    dropout: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Each tensor is (1, heads, tokens, width)."""
    lengths, mixed = real.sum(1).tolist(), []
    for q, k, v in zip(*(part.split_with_sizes(lengths, 2) for part in (query, key, value)), strict=True):
        weights = (q @ k.mT * scaling).softmax(-1)
        mixed.append((torch.nn.functional.dropout(weights, dropout, module.training) @ v).transpose(1, 2))
    return torch.cat(mixed, 1), None


AttentionInterface.register(ATTENTION, _attend)


def _mark(module: Any, args: Any, options: dict[str, Any]) -> Any:
    return args, options | {"real": options["attention_mask"].bool()}


def _pack(module: Any, args: Any, options: dict[str, Any]) -> Any:
    return (args[0][options["real"]].unsqueeze(0), *args[1:]), options


def _unpack(module: Any, args: Any, options: dict[str, Any], states: torch.Tensor) -> torch.Tensor:
    return pad_sequence(list(states[0].split_with_sizes(options["real"].sum(1).tolist())), batch_first=True)


def _first_only(module: Any, args: Any, options: dict[str, Any], output: Any) -> Any:
    return _unpack(module, args, options, output[0])[:, :1], *output[1:]


def skip_padding(model: Any, of_words: bool) -> None:
    """For a model of a `PACKABLE` type. Its batches need an attention mask, and padding on the right."""
    body = model.base_model
    model.set_attn_implementation(ATTENTION)
    body.register_forward_pre_hook(_mark, with_kwargs=True)
    body.encoder.register_forward_pre_hook(_pack, with_kwargs=True)
    last = body.encoder.layer[-1]
    if of_words:
        last.register_forward_hook(_unpack, with_kwargs=True)
    else:  # The head reads one position, so the last feed-forward layer need not compute the rest.
        last.attention.register_forward_hook(_first_only, with_kwargs=True)
