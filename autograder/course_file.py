"""Read course.toml, which says where students get the course and what each assignment weighs."""

import math
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from course_utils.errors import CourseError

SETTINGS = "course.toml"


def read_settings(root: Path) -> dict[str, Any]:
    """Read course.toml, and refuse an unknown key. A missing file has no settings."""
    path = root / SETTINGS
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise CourseError(f'{SETTINGS} should have a line address = "...", in UTF-8: {error}') from error
    if unknown := settings.keys() - {"address", "weights"}:
        raise CourseError(f"{SETTINGS} has an address and [weights], and not {', '.join(sorted(unknown))}.")
    return settings


def read_weights(root: Path, assignments: Collection[str]) -> dict[str, float]:
    """Read and check the weight of each assignment in the term's total."""
    weights = read_settings(root).get("weights", {})
    if not isinstance(weights, dict):
        raise CourseError(f"{SETTINGS}: under a line [weights], write lines such as 04_softmax = 20.")
    for name, weight in weights.items():
        if name not in assignments:
            raise CourseError(f"{SETTINGS} has a weight for {name}. The course has {', '.join(assignments)}.")
        if type(weight) not in (int, float) or not 0 <= weight < math.inf:
            raise CourseError(
                f"{SETTINGS}: the weight of {name} must be a number, 0 or more, not {weight!r}."
            )
    return weights
