"""Lesson 06: which sequences a domain favours, what they save, and where their new rows land."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import torch
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from course_utils.adaptive import Candidate, Ids
from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, chips_picture, tint
from course_utils.figures.panel import Panel
from course_utils.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    SKY,
    VERMILION,
    Picture,
    canvas,
    picture,
    token_label,
)
from course_utils.pieces import piece, pieces


def _before_and_after(text: str, tokenizer: Any, extended: Any) -> list[Row]:
    rows = []
    for label, each in (("before", tokenizer), ("after", extended)):
        parts = pieces(each, text)
        colours = [tint(ORANGE, 0.7) if (part.id or 0) >= len(tokenizer) else tint(SKY) for part in parts]
        rows.append(Row(label, parts, f"{len(parts)} tokens", colours))
    return rows


def comparison_picture(text: str, tokenizer: Any, extended: Any) -> Picture:
    """One text as the old tokenizer cuts it, and as the extended one does."""
    before, after = rows = _before_and_after(text, tokenizer, extended)
    title = f"The same text in {len(after.pieces)} tokens, where it took {len(before.pieces)}"
    return chips_picture(rows, title, "Tokens above their ids. New ones are orange. ␣ is a space.")


def comparison_explorer(text: str, tokenizer: Any, extended: Any) -> Panel:
    """`comparison_picture`, for what the reader types."""
    return Panel(lambda typed: chips_html(_before_and_after(typed, tokenizer, extended)), text, 2000)


def continuations_picture(
    start: str, domain: Mapping[Ids, int], base: Mapping[Ids, int], tokenizer: Any, most: int = 4
) -> Picture:
    """What follows a word's first token in each corpus: the commonest few of each."""
    ids = tuple(tokenizer.encode(start, add_special_tokens=False))
    if not (domain.get(ids) and base.get(ids)):
        raise CourseError(f"Both corpora must have words that start with the tokens of {start!r}.")
    shown: dict[Ids, None] = {}
    for counts in (domain, base):
        longer = sorted((s for s in counts if s[:-1] == ids), key=lambda s: (-counts[s], s))
        shown |= dict.fromkeys(longer[:most])
    if not shown:
        raise CourseError(f"Nothing follows {start!r} inside a word.")
    labels = [tokenizer.decode(s[-1:]) for s in shown]
    figure, axis = canvas()
    favourites = []
    for shift, name, counts, colour in ((-0.2, "domain", domain, ORANGE), (0.2, "base", base, BLUE)):
        shares = [counts.get(s, 0) / counts[ids] for s in shown]
        places = [i + shift for i in range(len(shown))]
        bars = axis.bar(places, shares, 0.4, color=colour, label=f"{name}: {counts[ids]:,} words")
        axis.bar_label(bars, [f"{share:.0%}" for share in shares], size=9)
        favourites.append(f"the {name} favours {labels[shares.index(max(shares))]} ({max(shares):.0%})")
    title = f"After {token_label(start)}, {' and '.join(favourites)}"
    axis.set_xticks(range(len(shown)), map(token_label, labels))
    axis.set(title=title, xlabel="next token in the word", ylabel="share of the words that start so")
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.margins(y=0.1)
    axis.legend(frameon=False)
    return picture(figure, f"Bars of the next token's probability in two corpora. {title}.")


def probabilities_picture(
    candidates: Mapping[Ids, Candidate], best: Collection[Ids], tokenizer: Any, words: Sequence[str]
) -> Picture:
    """P_D against P_S for every candidate, with the `best` picked out and `words` named."""
    above = [s for s, found in candidates.items() if found.p_domain > found.p_base]
    others = [s for s, found in candidates.items() if found.p_domain <= found.p_base]
    figure, axis = canvas(size=(8, 5))
    groups = ((others, GREY, "R ≤ 0"), (above, SKY, "R > 0"), (best, VERMILION, f"the best {len(best):,}"))
    for group, colour, label in groups:
        points = [candidates[s].p_base for s in group], [candidates[s].p_domain for s in group]
        axis.scatter(*points, s=8, color=colour, alpha=0.7, linewidths=0, label=label)
    diagonal = torch.logspace(-4, 0, 200).clamp(min=min(found.p_base for found in candidates.values()))
    axis.plot(diagonal, diagonal, color="black", linewidth=1, label="$P_D = P_S$")
    for word in words:
        found = candidates[tuple(tokenizer.encode(word, add_special_tokens=False))]
        point, box = (found.p_base, found.p_domain), {"fc": "white", "ec": "none", "alpha": 0.85, "pad": 1}
        axis.scatter(*point, s=36, facecolors="none", edgecolors="black")
        axis.annotate(
            word.strip(), point, (-7, 0), textcoords="offset points", ha="right", va="center", bbox=box
        )
    title = (
        f"{len(above):,} of {len(candidates):,} candidates are likelier in the domain; the best lie top left"
    )
    axis.set(xscale="log", title=title, xlabel="$P_S$, in the base corpus", ylabel="$P_D$, in the domain")
    figure.legend(loc="outside lower center", ncols=4, frameon=False, markerscale=2.5)
    return picture(
        figure, f"A scatter of each sequence's probability in the domain against the base. {title}."
    )


def savings_picture(curves: Mapping[str, Mapping[int, float]]) -> Picture:
    """For each score, the share of tokens saved at each number of tokens added."""
    figure, axis = canvas()
    for (name, curve), colour, marker in zip(curves.items(), SERIES, "osD^v<", strict=False):
        axis.plot([0, *curve], [0, *curve.values()], marker=marker, markersize=4, color=colour, label=name)
    shared = sorted(set.intersection(*map(set, curves.values())))
    n = shared[len(shared) // 2]
    ranked = sorted(curves, key=lambda name: -curves[name][n])
    title = f"With {n:,} new tokens, " + ", ".join(f"{name} saves {curves[name][n]:.1%}" for name in ranked)
    axis.set(title=title, xlabel="tokens added", ylabel="tokens saved on held-out text")
    axis.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.legend(title="score", frameon=False, loc="lower right")
    return picture(figure, f"Curves of tokens saved against tokens added, one for each score. {title}.")


def landing_picture(
    words: Sequence[str], rows: Mapping[str, torch.Tensor], weight: torch.Tensor, extended: Any, title: str
) -> Picture:
    """The old tokens nearest to each word's new row, by cosine, under each initialization in `rows`."""
    directions = torch.nn.functional.normalize(weight.detach(), dim=1)
    lines = []
    for word in words:
        ids = extended.encode(word, add_special_tokens=False)
        if len(ids) != 1 or ids[0] < len(weight):
            raise CourseError(f"{word!r} is not a new token. Put a space before it, or choose another word.")
        for (name, new_rows), colour in zip(rows.items(), SERIES, strict=False):
            nearest = (directions @ new_rows[ids[0] - len(weight)]).topk(5).indices.tolist()
            parts = [piece(extended, i) for i in nearest]
            lines.append(Row(f"{word.strip()}, {name}", parts, colours=[tint(colour)] * len(parts)))
    return chips_picture(lines, title, "The old tokens nearest to the new row, nearest first. ␣ is a space.")
