"""The figure of beam search: a tree of the candidates in each round."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.patches import Patch
from torch import Tensor

from course_utils.figures.distributions import Decode
from course_utils.figures.style import GREY, ORANGE, SKY, Picture, canvas, picture, token_label

Step = Callable[[list[int]], Tensor]
LOSERS = 3  # how many dropped candidates a round shows


@dataclass(frozen=True)
class Candidate:
    ids: tuple[int, ...]  # the new tokens only
    score: float  # their summed log-probability
    parent: tuple[int, ...]  # equal to `ids` for a finished beam that is carried over


def candidate_rounds(
    step: Step, prompt: Sequence[int], rounds: int, width: int, eos_id: int | None = None
) -> list[list[Candidate]]:
    """The top of each round's pool, best first: the `width` that go on, and the nearest losers."""
    shown = width + LOSERS
    pools = [[Candidate((), 0.0, ())]]
    while len(pools) <= rounds and any(beam.ids[-1:] != (eos_id,) for beam in pools[-1][:width]):
        pool = []
        for beam in pools[-1][:width]:
            if beam.ids[-1:] == (eos_id,):
                pool.append(Candidate(beam.ids, beam.score, beam.ids))
                continue
            log_probs = step([*prompt, *beam.ids]).log_softmax(-1)
            scores, ids = log_probs.topk(min(shown, len(log_probs)))
            for score, i in zip(scores.tolist(), ids.tolist(), strict=True):
                if score > -math.inf:
                    pool.append(Candidate((*beam.ids, i), beam.score + score, beam.ids))
        pools.append(sorted(pool, key=lambda candidate: -candidate.score)[:shown])
    return pools[1:]


def beam_tree(
    step: Step, prompt: Sequence[int], decode: Decode, rounds: int, width: int, eos_id: int | None = None
) -> Picture:
    pools = candidate_rounds(step, prompt, rounds, width, eos_id)
    best, tallest = pools[-1][0], max(map(len, pools))
    figure, axis = canvas(size=(9.5, 1.7 + 0.5 * tallest))
    box = {"boxstyle": "round,pad=0.35", "edgecolor": "none"}
    centred = {"ha": "center", "va": "center", "fontsize": 10}
    start = "".join(map(decode, prompt)).replace("$", r"\$")
    axis.text(0, 1, start, bbox={**box, "facecolor": ORANGE}, **centred)
    ranks: dict[tuple[int, ...], int] = {(): 1}
    for column, pool in enumerate(pools, 1):
        for rank, beam in enumerate(pool, 1):
            kept, carried = rank <= width, beam.ids == beam.parent
            colour = ORANGE if best.ids[: len(beam.ids)] == beam.ids else SKY if kept else GREY
            axis.plot(
                [column - 1, column - 0.72, column - 0.28, column],
                [ranks[beam.parent], ranks[beam.parent], rank, rank],
                linestyle=":" if carried else "-",
                color=colour,
                linewidth=2.5 if kept else 1,
                zorder=2 if kept else 1,
            )
            label = f"{'finished' if carried else token_label(decode(beam.ids[-1]))}   {beam.score:.2f}"
            axis.text(
                column, rank, label, bbox={**box, "facecolor": colour if kept else "#E6E6E6"}, **centred
            )
        ranks = {beam.ids: rank for rank, beam in enumerate(pool, 1)}
    axis.axhline(width + 0.5, color="black", linestyle="--", linewidth=0.8, zorder=0)
    axis.text(-0.45, width + 0.6, f"width {width}: cut here", va="top", fontsize=9)
    axis.set_xticks(range(len(pools) + 1), ["prompt", *map(str, range(1, len(pools) + 1))])
    axis.set(xlim=(-0.5, len(pools) + 0.4), ylim=(tallest + 0.6, 0.4), yticks=range(1, tallest + 1))
    axis.set(xlabel="round (each box: last token, summed log-probability)", ylabel="rank in the pool")
    text = "".join(map(decode, best.ids)).strip()
    title = f"{text!r} wins, with a log-probability of {best.score:.2f}"
    axis.set_title(title.replace("$", r"\$"))
    key = {"leads to the winner": ORANGE, "kept": SKY, "dropped": GREY}
    handles = [Patch(color=colour, label=name) for name, colour in key.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    said = [
        f"Round {n} keeps "
        + " and ".join(
            f"{''.join(map(decode, beam.ids)).strip()!r} ({beam.score:.2f})" for beam in pool[:width]
        )
        for n, pool in enumerate(pools, 1)
    ]
    return picture(figure, f"A tree of beam search: {title}. {'. '.join(said)}.")
