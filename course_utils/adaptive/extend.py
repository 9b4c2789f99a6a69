"""Step 4, second half: give the new tokens to the tokenizer, and their rows to the model."""

import copy
import json
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.layout import resize_vocabulary, token_tensors, vocabulary_size
from course_utils.adaptive.tokenizers import Ids, read_vocabulary
from course_utils.errors import CourseError


def extend_tokenizer(tokenizer: Any, sequences: Sequence[Ids], inside_words: bool = False) -> Any:
    """A copy of the tokenizer in which each sequence is one token, numbered from `len(tokenizer)` on.

    We edit the vocabulary and the merges, which every loader keeps. `add_tokens` would instead search the raw
    text, before it is cut into words. Without `inside_words`, each sequence must start a word.
    """
    vocabulary = read_vocabulary(tokenizer, inside_words)
    if vocabulary.next_id != len(tokenizer):
        raise CourseError("this tokenizer's ids have gaps, so new ones cannot be numbered after them.")
    for sequence in sequences:
        token = vocabulary.spell(sequence)
        if len(sequence) < 2 or not vocabulary.is_safe(sequence):
            raise CourseError(f"{token!r} cannot be added: it is a token already, or could misfire.")
        if not vocabulary.is_reachable(sequence):
            raise CourseError(
                f"{token!r} cannot be added before its prefixes: a merge joins only two tokens."
            )
        vocabulary.add(sequence)
    extended = copy.deepcopy(tokenizer)
    extended.backend_tokenizer.model = Tokenizer.from_str(json.dumps(vocabulary.specification)).model
    return extended


@torch.no_grad()
def extend_model(model: Any, sequences: Sequence[Ids], rows: torch.Tensor, first_id: int) -> None:
    """Give the model an embedding row for each sequence, in place. `first_id` is the old `len(tokenizer)`.

    A tied head shares these rows. Whatever else has an entry for each token, such as an untied head or a
    bias, gets the mean of the pieces' entries. Rows that only pad the matrix are used up first.
    """
    new = slice(first_id, first_id + len(sequences))
    resize_vocabulary(model, max(new.stop, vocabulary_size(model)))
    for tensor, axis in set(token_tensors(model).values()):
        by_token = tensor.movedim(axis, 0)
        by_token[new] = mean_rows(by_token, sequences)
    model.get_input_embeddings().weight[new] = rows
