"""A tokenizer's tokens in a form that people can read, even where one holds only part of a character."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from tokenizers.decoders import ByteLevel
from transformers.convert_slow_tokenizer import bytes_to_unicode

Kind = Literal["text", "bytes", "special", "unknown"]

# GPT-2's files write each byte as one printable character: "Ġ" is the space.
_BYTE_OF = {character: byte for byte, character in bytes_to_unicode().items()}
# Decoding with "surrogateescape" turns each byte that is no part of a whole character into one of these.
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")


@dataclass(frozen=True)
class Piece:
    """One token as it is shown. Its kind is "bytes" if it holds part of a character."""

    text: str
    id: int | None = None
    kind: Kind = "text"


def visible(text: str) -> str:
    r"""`text` with a mark for each character that leaves no ink.

    >>> visible(" a\n")
    '␣a\\n'
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text).replace(" ", "␣")


def piece_of_bytes(raw: bytes, token_id: int | None = None) -> Piece:
    """Whole characters as themselves, and the other bytes in hexadecimal.

    >>> piece_of_bytes(" é".encode()[:2]).text
    '␣⟨C3⟩'
    """
    text, strays = _STRAY_BYTES.subn(
        lambda match: f"⟨{match[0].encode(errors='surrogateescape').hex(' ').upper().replace(' ', '·')}⟩",
        raw.decode(errors="surrogateescape"),
    )
    return Piece(visible(text), token_id, "bytes" if strays else "text")


def token_bytes(token: str) -> bytes:
    """The bytes behind a token of GPT-2 or RoBERTa, as `tokenize` writes it.

    >>> token_bytes("Ġob")
    b' ob'
    """
    return bytes(_BYTE_OF[character] for character in token)


def piece(tokenizer: Any, token_id: int) -> Piece:
    """How to show one id of a Hugging Face tokenizer."""
    token = tokenizer.convert_ids_to_tokens(token_id)
    if token_id in tokenizer.all_special_ids:
        # GPT-2 calls its end-of-text token UNK too, but never needs it as that.
        unknown = token_id == tokenizer.unk_token_id != tokenizer.eos_token_id
        return Piece(token, token_id, "unknown" if unknown else "special")
    if isinstance(tokenizer.backend_tokenizer.decoder, ByteLevel) and token_id < tokenizer.vocab_size:
        return piece_of_bytes(token_bytes(token), token_id)
    return Piece(visible(token), token_id)


def pieces(tokenizer: Any, text: str, special: bool = False) -> list[Piece]:
    """The tokens of `text`, with those that the tokenizer puts around it if `special`.

    The text stays text: a typed "<s>" or "[CLS]" is cut up like any other, and is no special token.
    """
    ids = tokenizer.encode(text, add_special_tokens=special, split_special_tokens=True, verbose=False)
    known = {token_id: piece(tokenizer, token_id) for token_id in set(ids)}
    return [known[token_id] for token_id in ids]


def spell(tokenizer: Any, text: str) -> str:
    """The tokens of `text` between bars: GPT-2 spells " oboe" as "␣ob|oe"."""
    return "|".join(part.text for part in pieces(tokenizer, text))


def first_cut(tokenizer: Any, text: str) -> list[str]:
    """The stretches of `text` that the tokenizer never merges across."""
    return [text[a:b] for _, (a, b) in tokenizer.backend_tokenizer.pre_tokenizer.pre_tokenize_str(text)]


def unigram_scores(tokenizer: Any) -> dict[str, float]:
    """The log-probability of each ordinary token of a Unigram tokenizer."""
    entries = dict(json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"])
    special = set(tokenizer.all_special_tokens)
    return {token: score for token, score in entries.items() if token not in special}
