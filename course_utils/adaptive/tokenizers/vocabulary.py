"""The base class for the types of tokenizer. It says which new tokens are safe, and adds them."""

import json
import string

from tokenizers import Tokenizer

from course_utils.adaptive.tokenizers.backend import AnyTokenizer, Ids, backend_of, component_name


class Vocabulary:
    """An editable copy of a tokenizer's tokenizer.json. New tokens start a word, unless `inside_words`."""

    description = ""
    pre_tokenizer = normalizer = ""  # the supported ones, as `component_name` writes them
    needs_leading_space = False  # whether a new token can start only a word that follows a space
    words_can_grow = True  # whether a new token can make some word take more tokens than before

    @classmethod
    def supports(cls, backend: Tokenizer) -> bool:
        """Tell whether this class can handle the backend's normalizer and pre-tokenizer."""
        knows_normalizer = component_name(backend.normalizer) in ("none", cls.normalizer)
        return component_name(backend.pre_tokenizer) == cls.pre_tokenizer and knows_normalizer

    def __init__(self, tokenizer: AnyTokenizer, inside_words: bool = False) -> None:
        self.tokenizer_json, self.inside_words = json.loads(backend_of(tokenizer).to_str()), inside_words
        self.model = self.tokenizer_json["model"]
        self.added = {token["id"]: token["content"] for token in self.tokenizer_json["added_tokens"]}
        # Added tokens are numbered after the model's entries. To keep their ids, we make them entries too.
        self.ids = self._entries()
        self.ids.update({content: i for i, content in self.added.items()})
        self.pieces = {i: piece for piece, i in self.ids.items()}
        self.next_id = max(self.pieces) + 1

    def _entries(self) -> dict[str, int]:
        return self.model["vocab"]

    def _unmarked(self, i: int) -> str:
        """Return a token's entry without the mark of a continued word, such as WordPiece's ##."""
        return self.pieces[i]

    def join(self, sequence: Ids) -> str:
        """Return the entry of the token that would replace the sequence: ob and ##oe give oboe."""
        return "".join([*(self.pieces[i] for i in sequence[:1]), *map(self._unmarked, sequence[1:])])

    def with_prefixes(self, sequence: Ids) -> list[Ids]:
        """List the prefixes that must be tokens before this sequence can be one, and then the sequence."""
        return [sequence]

    def has_whole_characters(self, sequence: Ids) -> bool:
        return True

    def starts_word(self, sequence: Ids) -> bool:
        raise NotImplementedError

    def can_merge_inside_words(self, i: int) -> bool:
        """Exclude added tokens, and punctuation, so that a spreadsheet reads no new token as a formula."""
        return i not in self.added and self._unmarked(i)[:1] not in tuple(string.punctuation)

    def is_safe(self, sequence: Ids) -> bool:
        """Tell whether the token would be new, match only where it may, and decode as its pieces do."""
        if self.join(sequence) in self.ids or any(i in self.added for i in sequence):
            return False
        is_allowed_inside = self.inside_words and all(map(self.can_merge_inside_words, sequence))
        return self.starts_word(sequence) or is_allowed_inside

    def is_reachable(self, sequence: Ids) -> bool:
        """Tell whether the tokenizer would produce this token, given the tokens that were added so far."""
        return True

    def add(self, sequence: Ids) -> None:
        """Add the sequence as a token, with the next id."""
        self.ids[self.join(sequence)] = self.next_id
        self.next_id += 1
