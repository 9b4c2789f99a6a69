"""Find the tensors of a model that have an entry for each token, and make them longer.

Architectures keep these in many places. So we do not look for them by name: we build the model's skeleton
twice, with two sizes of vocabulary and no weights, and see which shapes differ.
"""

import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
from transformers import PreTrainedConfig

from course_utils.errors import CourseError


class Unsupported(CourseError):
    """The model is of a kind that cannot be adapted."""


@contextmanager
def refusing(model: Any, because: str) -> Iterator[None]:
    """Turn a failure of the model's own code into a refusal. Each architecture fails in its own way."""
    name = type(model).__name__
    del model  # which may be replaced meanwhile, and should then leave memory
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise Unsupported(f"this {name} {because} ({cause}).") from error


def configs_in(config: Any) -> list[Any]:
    """A configuration and those nested in it, such as an encoder's and a decoder's."""
    nested = (value for value in vars(config).values() if isinstance(value, PreTrainedConfig))
    return [config, *chain.from_iterable(map(configs_in, nested))]


def settings_of(model: Any, name: str) -> list[Any]:
    """List each value that the model's configurations give a setting, the outermost first."""
    values = (getattr(config, name, None) for config in configs_in(model.config))
    return [value for value in values if value is not None]


def check_layout(model: Any, new_ids: range) -> None:
    """Refuse a model that could not read and write these ids as tokens of its one tokenizer."""
    name = type(model).__name__
    if model.main_input_name != "input_ids":
        raise Unsupported(f"this {name} reads {model.main_input_name}, and not text.")
    tensors = token_tensors(model)
    if (size := vocabulary_size(model)) < new_ids.start:
        raise Unsupported(
            f"this {name} has {size:,} embeddings, but its tokenizer has {new_ids.start:,} ids."
        )
    if tables := [own for own, (tensor, _) in tensors.items() if not tensor.is_floating_point()]:
        raise Unsupported(f"this {name} has integers for each token in {tables[0]}, which have no mean.")
    for config in configs_in(model.config):
        for setting, value in vars(config).items():
            ids = value if isinstance(value, list) else [value]
            if setting.endswith(("token_id", "token_index")) and any(i in new_ids for i in ids):
                raise Unsupported(
                    f"this {name} has {value} as its {setting}. Its tokenizer lacks that id, "
                    "so a new token would get it. Add the special token to the tokenizer first."
                )


def vocabulary_size(model: Any) -> int:
    """The rows of the input embeddings, which may be more than the tokenizer has ids."""
    return len(model.get_input_embeddings().weight)


def token_tensors(model: Any) -> dict[str, tuple[torch.Tensor, int]]:
    """Find each tensor that has an entry for every token, under each of its names, with the tokens' axis."""
    with refusing(model, "has a vocabulary that cannot be resized"):
        size, own = vocabulary_size(model), _tensors(model)
        small, large = (_tensors(_skeleton(model, n)) for n in (size, size + 1))
        found = {
            name: (own[name], axis)
            for name in small
            for axis, (before, after) in enumerate(zip(small[name].shape, large[name].shape, strict=True))
            if (before, after) == (size, size + 1)
        }
        halves = [model.get_encoder(), model.get_decoder()] if model.config.is_encoder_decoder else []
        inputs = [part.get_input_embeddings().weight for part in [model, *halves]]
        head = model.get_output_embeddings()
        weights = inputs if head is None else [*inputs, head.weight]
    if len(sizes := sorted(set(map(len, inputs)))) > 1:
        raise Unsupported(
            f"this {type(model).__name__} has vocabularies of {sizes[0]:,} and {sizes[-1]:,} tokens. "
            "Only a model that reads and writes with one vocabulary can be adapted."
        )
    changed = {name for name in small if small[name].shape != large[name].shape}
    if changed != found.keys() or not set(weights) <= {tensor for tensor, _ in found.values()}:
        raise Unsupported(f"this {type(model).__name__} has embeddings that do not follow its vocab_size.")
    return found


def resize_vocabulary(model: Any, size: int) -> None:
    """Lengthen the tensors with zeros, in place. Those that were tied stay tied, and the others stay apart.

    `resize_token_embeddings` refuses composite models. It also ties what the config calls tied, even if the
    checkpoint's weights differ, as Flan-T5's do.
    """
    tensors, old_size = token_tensors(model), vocabulary_size(model)
    small, large = (dict(_skeleton(model, n).named_modules()) for n in (old_size, size))
    grown = {tensor: _lengthened(tensor, axis, size) for tensor, axis in set(tensors.values())}
    for name, (tensor, _) in tensors.items():
        module, _, leaf = name.rpartition(".")
        setattr(model.get_submodule(module), leaf, grown[tensor])
    for name, module in model.named_modules():
        for key, value in vars(large[name]).items() if name in large else ():
            if isinstance(value, int) and value != getattr(small[name], key):  # such as `num_embeddings`
                setattr(module, key, value)
        if isinstance(getattr(module, "config", None), PreTrainedConfig):
            _set_size(module.config, old_size, size)
    head, uses = model.get_output_embeddings(), Counter(grown[tensor] for tensor, _ in tensors.values())
    if head is not None and all(uses[tensor] == 1 for tensor in head.parameters()):
        model.config.tie_word_embeddings = False  # for loaders that believe it


def _lengthened(tensor: torch.Tensor, axis: int, size: int) -> torch.Tensor:
    shape = [size - length if own == axis else length for own, length in enumerate(tensor.shape)]
    longer = torch.cat([tensor.detach(), tensor.new_zeros(shape)], axis)
    is_parameter = isinstance(tensor, torch.nn.Parameter)
    return torch.nn.Parameter(longer, tensor.requires_grad) if is_parameter else longer


def _tensors(model: Any) -> dict[str, torch.Tensor]:
    return dict(
        chain(model.named_parameters(remove_duplicate=False), model.named_buffers(remove_duplicate=False))
    )


def _set_size(config: Any, old_size: int, size: int) -> None:
    for own in configs_in(config):
        for setting, value in list(vars(own).items()):
            if "vocab_size" in setting and value == old_size:
                setattr(own, setting, size)


def _skeleton(model: Any, size: int) -> Any:
    config = copy.deepcopy(model.config)
    _set_size(config, vocabulary_size(model), size)
    with torch.random.fork_rng(devices=[]), torch.device("meta"):
        return type(model)(config)
