"""Step 4, second half: give the new tokens to the tokenizer, and their rows to the model."""

import copy
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.kinds import Ids, read_vocabulary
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

    A tied head shares these rows. An untied head's new rows, and any head's new biases, are the means of the
    pieces' own. Rows that only pad the matrix, beyond the old tokenizer's ids, are used up first.
    """
    new = slice(first_id, first_id + len(sequences))
    _grow(model, max(new.stop, len(model.get_input_embeddings().weight)))
    for tensor in set(_per_token(model).values()):
        tensor[new] = mean_rows(tensor, sequences)
    model.get_input_embeddings().weight[new] = rows


def _per_token(model: Any) -> dict[str, torch.nn.Parameter]:
    """The embeddings and the head, under each of their names. BERT keeps a second bias beside its head."""
    size, head = len(model.get_input_embeddings().weight), model.get_output_embeddings()
    owners = [module for module in model.modules() if head in module.children()]
    bodies = [model.get_encoder(), model.get_decoder()] if model.config.is_encoder_decoder else []
    found = {
        *(part.get_input_embeddings().weight for part in [model, *bodies]),
        *(head.parameters() if head else []),
        *(getattr(owner, "bias", None) for owner in owners),
    }
    named = model.named_parameters(remove_duplicate=False)
    return {name: tensor for name, tensor in named if tensor in found and len(tensor) == size}


def _grow(model: Any, size: int) -> None:
    """Tensors that were one stay one, and the others stay apart.

    Resizing alone ties what the config calls tied, even if the checkpoint's weights differ, as Flan-T5's do.
    """
    names = _per_token(model)
    grown = {
        old: torch.nn.Parameter(
            torch.cat([old, old.new_zeros(size - len(old), *old.shape[1:])]), old.requires_grad
        )
        for old in set(names.values())
    }
    with torch.random.fork_rng(devices=[]):  # resizing draws random rows, which we replace
        model.resize_token_embeddings(size, mean_resizing=False)
    for name, old in names.items():
        module, _, leaf = name.rpartition(".")
        setattr(model.get_submodule(module), leaf, grown[old])
    head, uses = model.get_output_embeddings(), Counter(grown[old] for old in names.values())
    if head and all(uses[tensor] == 1 for tensor in head.parameters()):
        model.config.tie_word_embeddings = False  # for loaders that believe it
