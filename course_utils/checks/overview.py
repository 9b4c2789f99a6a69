"""Where a student stands with a whole assignment."""

import inspect
from collections import Counter
from collections.abc import Iterable

from course_utils.checks import own
from course_utils.checks.diagnosis import CheckFailed
from course_utils.checks.runner import CHECKS, check_as


def assignment_of(names: Iterable[str]) -> list[str]:
    """All exercises of the assignment that most of these names belong to: in their order, then the rest."""
    assignment = {name: _home(checks[0].__module__) for name, checks in CHECKS.items()}
    known = [name for name in names if name in assignment]
    chosen = [likeliest for likeliest, _ in Counter(map(assignment.get, known)).most_common(1)]
    return [name for name in dict.fromkeys([*known, *assignment]) if assignment[name] in chosen]


def _home(module: str) -> str:
    """An assignment's checks share a module, or one of the course's packages.

    >>> [_home(name) for name in ("course_utils.checks.decoding.loops", "course_utils.checks.own.a", "mine")]
    ['course_utils.checks.decoding', 'course_utils.checks.own.a', 'mine']
    """
    return module if module.startswith(f"{own.__name__}.") else ".".join(module.split(".")[:3])


def progress() -> None:
    """Show which of this notebook's exercises pass their public checks, and their points."""
    namespace = inspect.stack(0)[1].frame.f_globals
    # `course build` writes POINTS into a released assignment. Any other notebook has none to show.
    points = namespace.get("POINTS", {})
    names = list(points) or assignment_of(namespace)
    if not names:
        print("No exercise is defined yet. Run the cells of an assignment first.")
        return
    states = {name: _state(name, namespace.get(name)) for name in names}
    for name, state in states.items():
        worth = f"{points[name]:g} points" if name in points else ""
        print(f"{'✓' if state == 'passes' else '·'} {name:<{max(map(len, names))}}  {worth:>9}  {state}")
    passed = [name for name, state in states.items() if state == "passes"]
    share = f", worth {sum(points[n] for n in passed):g} of {sum(points.values()):g} points" if points else ""
    print(f"{len(passed)} of {len(names)} exercises pass{share}.")
    print("Hidden tests decide those marks. The written answer's points come on top, and are given by hand.")


def _state(name: str, answer: object) -> str:
    if not callable(answer):
        return "not defined: run its cell"
    try:
        check_as(name, answer)
    except CheckFailed as failure:
        return str(failure).splitlines()[0].removeprefix(f"{name}: ")
    return "passes"
