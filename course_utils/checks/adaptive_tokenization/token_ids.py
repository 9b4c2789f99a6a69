"""The token ids and id sequences that the generators of this assignment draw."""

from course_utils.checks.generated import Draw

Ids = tuple[int, ...]

# These ids catch sorting as text and, above 256, comparing with `is`.
TOKENS = (1, 2, 0, 10, 9, 300, 50256)


def draw_sequences(draw: Draw, number: int) -> list[Ids]:
    """Draw different sequences. Some share a prefix, and some are a prefix of another."""
    made: list[Ids] = []
    for _ in range(number):
        start = draw.one_of([(), *made])[: draw.integer(1, 2)]
        ids = (*start, *(draw.one_of(TOKENS) for _ in range(1 if start else draw.one_of([2, 2, 3, 1]))))
        while ids in made:
            ids = (*ids[:-1], ids[-1] + 1)
        made.append(ids)
    return made
