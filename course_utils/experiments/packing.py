"""Sequence packing: a batch goes through an encoder's layers as one long row of tokens, with no padding.

All methods get the same batches, which are sorted by the original tokenizer's lengths. With padding, an
adapted model would lose most of the time that its shorter texts save.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, PreTrainedModel

# These models use a position only in its embedding, and look up their attention function by its name.
PACKABLE_MODELS = ("bert", "roberta", "xlm-roberta")
Args = tuple[Tensor, ...]
Kwargs = dict[str, Any]


def _attend_within_each_text(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: None, **kwargs: Any
) -> tuple[Tensor, None]:
    """Compute attention for each text apart. The inputs have the shape (1, heads, tokens, width)."""
    lengths, outputs = kwargs["is_token"].sum(1).tolist(), []
    for q, k, v in zip(*(part.split_with_sizes(lengths, 2) for part in (query, key, value)), strict=True):
        weights = (q @ k.mT * kwargs["scaling"]).softmax(-1)
        weights = nn.functional.dropout(weights, kwargs["dropout"], module.training)
        outputs.append((weights @ v).transpose(1, 2))
    return torch.cat(outputs, 1), None


AttentionInterface.register("within_each_text", _attend_within_each_text)


def _pass_mask_to_layers(module: nn.Module, args: Args, kwargs: Kwargs) -> tuple[Args, Kwargs]:
    return args, kwargs | {"is_token": kwargs["attention_mask"].bool()}


def _drop_padding(module: nn.Module, args: Args, kwargs: Kwargs) -> tuple[Args, Kwargs]:
    return (args[0][kwargs["is_token"]].unsqueeze(0), *args[1:]), kwargs


def _restore_padding(module: nn.Module, args: Args, kwargs: Kwargs, states: Tensor) -> Tensor:
    texts = states[0].split_with_sizes(kwargs["is_token"].sum(1).tolist())
    return nn.utils.rnn.pad_sequence(list(texts), batch_first=True)


def _keep_first_positions(module: nn.Module, args: Args, kwargs: Kwargs, output: Args) -> Args:
    return _restore_padding(module, args, kwargs, output[0])[:, :1], *output[1:]


def skip_padding(model: PreTrainedModel, per_token: bool) -> None:
    """Add the hooks that pack a classifier's batches. These need an attention mask, and right padding."""
    model.set_attn_implementation("within_each_text")
    model.base_model.register_forward_pre_hook(_pass_mask_to_layers, with_kwargs=True)
    encoder = model.base_model.get_submodule("encoder")
    encoder.register_forward_pre_hook(_drop_padding, with_kwargs=True)
    *_, last_layer = encoder.get_submodule("layer").children()
    if per_token:
        last_layer.register_forward_hook(_restore_padding, with_kwargs=True)
    else:  # The head reads one position, so the last feed-forward layer need not compute the rest.
        last_layer.get_submodule("attention").register_forward_hook(_keep_first_positions, with_kwargs=True)
