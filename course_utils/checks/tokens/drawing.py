"""What the generators of this assignment share."""

from course_utils.checks.generated import Draw

Pair = tuple[int, int]

IDS = [1, 2, 3, 4, 5, 0, 11, 12, 21, 255, 256, 300, 50_256, 200_000]


def mostly(draw: Draw, aspect: str) -> bool:
    """Like `draw.maybe`, but true in three public cases out of four."""
    return draw.maybe(aspect) or draw.maybe(aspect)


def distinct_ids(draw: Draw, count: int) -> list[int]:
    left = list(IDS)
    return [left.pop(draw.integer(0, len(left) - 1)) for _ in range(count)]
