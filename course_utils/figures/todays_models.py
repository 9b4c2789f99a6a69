"""Lesson 09: newer tokenizers, conversations as tokens, and distributions side by side."""

from collections.abc import Mapping, Sequence

import numpy as np
from transformers import PreTrainedTokenizerFast

from course_utils.errors import CourseError
from course_utils.figures.boxes import HIGHLIGHT, PALE_BLUE, PALE_GREY
from course_utils.figures.interactive import TextExplorer
from course_utils.figures.labels import add_legend, pluralize, set_token_ticks
from course_utils.figures.lattice import Lattice
from course_utils.figures.style import Picture, new_figure, render
from course_utils.figures.token_rows import TokenRow, row_with_count, rows_html, rows_picture
from course_utils.pieces import Piece, piece, tokenize

MAX_PATHS = 100_000


def cuts_picture(
    tokenizers: Mapping[str, PreTrainedTokenizerFast], texts: Sequence[str], title: str
) -> Picture:
    """Draw how each tokenizer splits each text."""
    splits = [(name, tokenize(tokenizer, text)) for text in texts for name, tokenizer in tokenizers.items()]
    rows = [row_with_count(name, tokens, below=[""] * len(tokens)) for name, tokens in splits]
    return rows_picture(rows, title, "Each chip is a token. ␣ and ▁ stand for a space.")


def scored_paths_picture(word: str, scores: Mapping[str, float], shown: int = 5) -> Picture:
    """Draw the segmentations of a word that a Unigram tokenizer scores highest. It tries all of them."""
    lattice = Lattice(word, scores)
    if not 0 < (count := lattice.ways[0]) <= MAX_PATHS:
        raise CourseError(f"{word!r} has {count:,} spellings, and this figure ranks 1 to {MAX_PATHS:,}.")
    paths = [[word[i:j] for i, j in path] for path in lattice.paths()]
    ranked = sorted(((sum(scores[token] for token in path), path) for path in paths), reverse=True)
    rows = []
    for rank, (total, path) in enumerate(ranked[:shown]):
        tokens, below = [Piece(token) for token in path], [f"{scores[token]:.1f}" for token in path]
        rows.append(TokenRow(f"sum {total:.1f}", tokens, PALE_BLUE if rank else HIGHLIGHT, below))
    title = f"The best {len(rows)} of {count:,} spellings: Unigram takes the highest sum"
    return rows_picture(rows, title, "Each token stands above its log-probability.")


def chat_picture(tokenizer: PreTrainedTokenizerFast, ids: Sequence[int], mask: Sequence[int]) -> Picture:
    """Draw a conversation with a row for each turn, and highlight the tokens that count in the loss."""
    starts = [position for position, i in enumerate(ids) if i == ids[0]]
    rows = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(ids)], strict=True), 1):
        colours = [HIGHLIGHT if counts else PALE_GREY for counts in mask[start:end]]
        below = [str(int(counts)) for counts in mask[start:end]]
        rows.append(TokenRow(f"turn {number}", [piece(tokenizer, i) for i in ids[start:end]], colours, below))
    title = f"The model reads all {len(ids)} tokens, and is trained to write {sum(mask)} of them"
    return rows_picture(rows, title, "Each token stands above its entry in the loss mask.")


def forgery_explorer(tokenizer: PreTrainedTokenizerFast, text: str) -> TextExplorer:
    """Make a widget about special-token injection: it tokenizes a message with and without protection."""

    def to_html(typed: str) -> str:
        tokens = [piece(tokenizer, i) for i in tokenizer.encode(typed, add_special_tokens=False)]
        count = pluralize(sum(token.kind == "special" for token in tokens), "special token")
        protected = TokenRow("As text:", tokenize(tokenizer, typed), note="none")
        return rows_html([TokenRow("By default:", tokens, note=count), protected])

    return TextExplorer(to_html, text)


def shares_picture(tokens: Sequence[str], shares: Mapping[str, Sequence[float]], title: str) -> Picture:
    """Plot up to four distributions over the same few tokens, as grouped bars."""
    figure, axis = new_figure()
    width = 0.8 / len(shares)
    for i, ((name, probs), hatch) in enumerate(zip(shares.items(), ("", "//", "", ".."), strict=False)):
        x = np.arange(len(tokens)) - 0.4 + (i + 0.5) * width
        bars = axis.bar(x, probs, width * 0.92, label=name, hatch=hatch, edgecolor="white")
        axis.bar_label(bars, fmt="%.2f", size=9)
    set_token_ticks(axis.xaxis, tokens)
    axis.set(title=title, xlabel="token", ylabel="probability")
    axis.margins(y=0.1)
    add_legend(figure)
    alt = "; ".join(f"{name}: {', '.join(f'{p:.2f}' for p in probs)}" for name, probs in shares.items())
    return render(figure, f"Bar chart. {title}. For {', '.join(tokens)}: {alt}.")
