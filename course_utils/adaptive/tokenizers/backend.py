"""Helpers for the backend: the `tokenizers.Tokenizer` that does the work in a tokenizer of transformers."""

from collections.abc import Iterable, Iterator

from tokenizers import Tokenizer, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from course_utils.data.passages import join_into_blocks

Ids = tuple[int, ...]  # a sequence of old tokens: the "pieces" that one new token replaces
AnyTokenizer = PreTrainedTokenizerFast | Tokenizer


def backend_of(tokenizer: AnyTokenizer) -> Tokenizer:
    """Return the tokenizer's backend, or the tokenizer itself if it is one."""
    return getattr(tokenizer, "backend_tokenizer", tokenizer)  # type: ignore[arg-type]


def component_name(component: object) -> str:
    """Name a backend's model, normalizer or pre-tokenizer, such as "WhitespaceSplit + Metaspace"."""
    match component:
        case pre_tokenizers.Sequence():
            return " + ".join(map(component_name, component))  # type: ignore[call-overload]
        case pre_tokenizers.Metaspace() if not (component.split and component.prepend_scheme == "always"):
            return "Metaspace that does not mark every word"
    return "none" if component is None else type(component).__name__


def plain_encoder(tokenizer: AnyTokenizer) -> Tokenizer:
    """Return a backend that gives the same ids, but never pads, truncates or adds BOS and EOS."""
    backend = backend_of(tokenizer)
    plain = Tokenizer(backend.model)
    plain.normalizer, plain.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
    plain.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
    plain.encode_special_tokens = backend.encode_special_tokens
    return plain


def decode(tokenizer: PreTrainedTokenizerFast, ids: Iterable[int]) -> str:
    """Decode one sequence of ids. The type of `tokenizer.decode` also allows a list of texts."""
    return str(tokenizer.decode(list(ids)))


def line_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the lines of the texts, in batches of a good size for `encode_batch`."""
    return (block.split("\n") for block in join_into_blocks(texts, 500_000))
