"""The kinds of tokenizer that we can extend. All that we know of one kind is in its own file."""

from typing import Any, Literal

from tokenizers import Tokenizer

from course_utils.adaptive.tokenizers.backend import backend_of, part_name
from course_utils.adaptive.tokenizers.backend import plain_encoder as plain_encoder
from course_utils.adaptive.tokenizers.bpe import BPE
from course_utils.adaptive.tokenizers.unigram import Unigram
from course_utils.adaptive.tokenizers.vocabulary import Ids as Ids
from course_utils.adaptive.tokenizers.vocabulary import Vocabulary
from course_utils.adaptive.tokenizers.wordpiece import WordPiece
from course_utils.errors import CourseError

Kind = Literal["BPE", "WordPiece", "Unigram"]
KINDS: dict[Kind, type[Vocabulary]] = {"BPE": BPE, "WordPiece": WordPiece, "Unigram": Unigram}


def tokenizer_kind(tokenizer: Any) -> Kind:
    """Which of the supported kinds this is. Any other is refused, as our guarantees would not hold."""
    backend, found = backend_of(tokenizer), type(tokenizer).__name__
    if isinstance(backend, Tokenizer):
        model, cutter, normalizer = map(part_name, (backend.model, backend.pre_tokenizer, backend.normalizer))
        for name, kind in KINDS.items():
            if model == name and kind.accepts(backend):
                return name
        found = f"{model} (pre-tokenizer: {cutter}, normalizer: {normalizer})"
    supported = "; ".join(kind.description for kind in KINDS.values())
    raise CourseError(f"this tokenizer is {found}, which is not supported. The supported kinds: {supported}.")


def kind_of(tokenizer: Any) -> type[Vocabulary]:
    return KINDS[tokenizer_kind(tokenizer)]


def read_vocabulary(tokenizer: Any, inside_words: bool = False) -> Vocabulary:
    return kind_of(tokenizer)(tokenizer, inside_words)
