"""The parts of a `tokenizers.Tokenizer`, which does the work inside a tokenizer of transformers."""

import json
from typing import Any

from tokenizers import Tokenizer, pre_tokenizers


def backend_of(tokenizer: Any) -> Any:
    return getattr(tokenizer, "backend_tokenizer", tokenizer)


def part_name(part: Any) -> str:
    if isinstance(part, pre_tokenizers.Sequence):
        return " + ".join(map(part_name, part))  # type: ignore[call-overload]
    if isinstance(part, pre_tokenizers.Metaspace) and not (part.split and part.prepend_scheme == "always"):
        return "Metaspace that does not mark every word"
    return "none" if part is None else type(part).__name__


def plain_encoder(tokenizer: Any) -> Tokenizer:
    """A tokenizer that gives the same ids, but never pads, truncates or adds BOS and EOS. Quick to make."""
    backend = backend_of(tokenizer)
    plain = Tokenizer(backend.model)
    plain.normalizer, plain.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
    plain.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
    plain.encode_special_tokens = backend.encode_special_tokens
    return plain


def specification(tokenizer: Any) -> dict[str, Any]:
    """What tokenizer.json would hold."""
    return json.loads(backend_of(tokenizer).to_str())
