"""The kinds of tokenizer that we can extend, and the parts of one that split text."""

import json
from typing import Any, Literal

from tokenizers import Tokenizer, pre_tokenizers

from course_utils.errors import CourseError

Ids = tuple[int, ...]
Kind = Literal["BPE", "WordPiece", "Unigram"]

# For each model: its pre-tokenizer, and the normalizers under which a space still ends a word.
KNOWN: dict[Kind, tuple[str, set[str]]] = {
    "BPE": ("ByteLevel", {"none", "NFC"}),
    "WordPiece": ("BertPreTokenizer", {"none", "BertNormalizer"}),
    "Unigram": ("WhitespaceSplit + Metaspace", {"none", "Precompiled"}),
}


def _backend(tokenizer: Any) -> Any:
    return getattr(tokenizer, "backend_tokenizer", tokenizer)


def _name(part: Any) -> str:
    if isinstance(part, pre_tokenizers.Sequence):
        return " + ".join(map(_name, part))  # type: ignore[call-overload]
    if isinstance(part, pre_tokenizers.Metaspace) and not (part.split and part.prepend_scheme == "always"):
        return "Metaspace that does not mark every word"
    return "none" if part is None else type(part).__name__


def tokenizer_kind(tokenizer: Any) -> Kind:
    """Which of the supported kinds this is. Any other is refused, as our guarantees would not hold."""
    backend, found = _backend(tokenizer), type(tokenizer).__name__
    if isinstance(backend, Tokenizer):
        model, cutter, normalizer = map(_name, (backend.model, backend.pre_tokenizer, backend.normalizer))
        for kind, (its_cutter, its_normalizers) in KNOWN.items():
            splits_words = getattr(backend.pre_tokenizer, "use_regex", True)
            if (model, cutter) == (kind, its_cutter) and normalizer in its_normalizers and splits_words:
                return kind
        found = f"{model} (pre-tokenizer: {cutter}, normalizer: {normalizer})"
    raise CourseError(
        f"this tokenizer is {found}, which is not supported. The supported kinds are byte-level BPE that "
        "splits words as RoBERTa and GPT-2 do, WordPiece as in BERT, and Unigram as in XLM-RoBERTa."
    )


def plain_encoder(tokenizer: Any) -> Tokenizer:
    """A tokenizer that gives the same ids, but never pads, truncates or adds BOS and EOS. Quick to make."""
    backend = _backend(tokenizer)
    plain = Tokenizer(backend.model)
    plain.normalizer, plain.pre_tokenizer = backend.normalizer, backend.pre_tokenizer
    plain.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
    plain.encode_special_tokens = backend.encode_special_tokens
    return plain


def specification(tokenizer: Any) -> dict[str, Any]:
    """What tokenizer.json would hold."""
    return json.loads(_backend(tokenizer).to_str())
