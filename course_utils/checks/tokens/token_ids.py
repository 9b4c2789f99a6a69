"""The token ids that the generators of this assignment draw from."""

Pair = tuple[int, int]

IDS = [1, 2, 3, 4, 5, 0, 11, 12, 21, 255, 256, 300, 50_256, 200_000]
