"""Lesson 01: the spellings of a word, as paths through the gaps between its letters."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from matplotlib.lines import Line2D

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_picture, tint, write
from course_utils.figures.style import BLUE, ORANGE, SKY, VERMILION, Picture, canvas, picture
from course_utils.figures.tokens import counted
from course_utils.pieces import Piece, visible

Arc = tuple[int, int]

MAX_LETTERS = 50
MAX_LISTED = 64


class Lattice:
    """Gap i lies before letter i. An arc (i, j) says that the letters between two gaps are a token."""

    def __init__(self, word: str, vocab: Collection[str]) -> None:
        if not 0 < len(word) <= MAX_LETTERS:
            raise CourseError(f"A lattice takes a word of 1 to {MAX_LETTERS} letters, not {len(word)}.")
        if isinstance(vocab, str):
            raise CourseError("The vocabulary is one string. Give a list of tokens: try vocab.split().")
        self.word, self.end = word, len(word)
        self.arcs = [
            (i, j) for i in range(self.end) for j in range(i + 1, self.end + 1) if word[i:j] in vocab
        ]
        self.ways = [0] * self.end + [1]  # from each gap to the end
        for i, j in reversed(self.arcs):
            self.ways[i] += self.ways[j]

    def greedy(self) -> list[Arc]:
        """The farthest hop each time. A hop that is no arc skips an unknown letter."""
        farthest, gaps = dict(self.arcs), [0]
        while gaps[-1] < self.end:
            gaps.append(farthest.get(gaps[-1], gaps[-1] + 1))
        return list(pairwise(gaps))

    def path(self, rank: int) -> list[Arc]:
        """Path number `rank` of the `ways[0]` that cross the word, with longer hops first."""
        hops: list[Arc] = []
        for i, j in sorted(self.arcs, key=lambda arc: (arc[0], -arc[1])):
            if i == (hops[-1][1] if hops else 0):
                if rank < self.ways[j]:
                    hops.append((i, j))
                else:
                    rank -= self.ways[j]
        return hops

    def label(self, hop: Arc) -> str:
        return visible(self.word[slice(*hop)]) if hop in self.arcs else "UNK"


def lattice_picture(word: str, vocab: Collection[str]) -> Picture:
    """Every token that fits as an arc, with the greedy path marked."""
    lattice = Lattice(word, vocab)
    greedy = lattice.greedy()
    figure, axis = canvas(size=(max(9.4, 0.45 * len(word)), 3.8))
    styles = {
        "a token that fits": {"color": BLUE, "lw": 1.3},
        "the greedy path": {"color": ORANGE, "lw": 4},
        "greedy, and nothing fits": {"color": VERMILION, "lw": 2.5, "ls": ":"},
    }
    fits, taken, stuck = styles
    hops = dict.fromkeys(lattice.arcs, fits) | {
        hop: taken if hop in lattice.arcs else stuck for hop in greedy
    }
    turn, top = np.linspace(0, np.pi, 60), 1.0
    for (i, j), role in hops.items():
        height = 0.55 * (j - i) ** 0.8
        top = max(top, height)
        axis.plot((i + j) / 2 - (j - i) / 2 * np.cos(turn), height * np.sin(turn), **styles[role])
        ground = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        write(axis, (i + j) / 2, height, lattice.label((i, j)), bbox=ground, size=10)
    for place, letter in enumerate(word):
        write(axis, place + 0.5, -0.02 * top, visible(letter), size=16, weight="bold")
    axis.scatter(range(len(word) + 1), [0] * (len(word) + 1), s=50, color="black", zorder=3)
    axis.set_xticks(range(len(word) + 1), [str(ways) for ways in lattice.ways])
    spelled = "|".join(map(lattice.label, greedy))
    title = f"{counted(lattice.ways[0], 'path')} from end to end. Greedy matching takes {spelled}"
    axis.set_title(title, parse_math=False)
    axis.set(xlabel="ways to finish the word from this gap", yticks=[], ylim=(-0.14 * top, 1.12 * top))
    axis.spines["left"].set_visible(False)
    keys = [Line2D([], [], label=role, **style) for role, style in styles.items() if role in hops.values()]  # type: ignore[arg-type]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False)
    return picture(figure, f"The letters of {word}, with an arc over each token that fits. {title}.")


def spellings_picture(word: str, vocab: Collection[str]) -> Picture:
    """Every path through the lattice, shortest first."""
    lattice = Lattice(word, vocab)
    if not 0 < lattice.ways[0] <= MAX_LISTED:
        raise CourseError(
            f"{word!r} has {lattice.ways[0]:,} spellings, and this figure lists 1 to {MAX_LISTED}. "
            "lattice_picture draws any number."
        )
    paths, greedy = sorted(map(lattice.path, range(lattice.ways[0])), key=len), lattice.greedy()
    rows = [
        Row(
            "greedy" if path == greedy else f"path {number}",
            [Piece(lattice.label(hop)) for hop in path],
            counted(len(path), "token"),
            [tint(ORANGE, 0.7) if path == greedy else tint(SKY)] * len(path),
        )
        for number, path in enumerate(paths, 1)
    ]
    title = (
        f"{counted(len(paths), 'spelling')} of one word, from {len(paths[0])} to {len(paths[-1])} tokens long"
    )
    return chips_picture(rows, title, "Each row is one path through the lattice, and each chip is a token.")
