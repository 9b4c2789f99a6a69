"""Record what each known mistake gives, so that the checks can recognize it without holding its code."""

import json

from autograder.answers import Answer, known_answers
from course_utils.atomic_write import write_atomically
from course_utils.checks import Probe
from course_utils.checks.diagnosis.signatures import FOLDER, PASSED, STEPS, recorded, signature
from course_utils.checks.register import steps, survey, undisturbed
from course_utils.checks.runner import SECONDS
from course_utils.checks.wording import WORDING, is_cause


def mistakes(exercise: str) -> list[Answer]:
    """The course's answers whose cause is told by results. A slip must be found from its own evidence."""
    return [
        answer
        for answer in known_answers(exercise)
        for cause in answer.causes[:1]
        if cause in WORDING and is_cause(cause) and not cause.startswith("slip.")
        if ".own." not in answer.function.__module__
    ]


def record_signatures(exercise: str) -> None:
    lines = {}
    for answer in mistakes(exercise):
        with undisturbed():
            probe = Probe(exercise, answer.function, strict=True, seconds=SECONDS, quiet=True)
            outcomes = signature(survey(probe, steps(exercise)))
        if set(outcomes) != {PASSED}:
            lines[answer.name] = " ".join([answer.causes[0], *outcomes])
    if lines:
        write_atomically(FOLDER / f"{exercise}.json", json.dumps(lines, indent=0) + "\n")
        recorded.cache_clear()


def is_stale(exercise: str) -> bool:
    """A change that this misses, such as to one case, loses causes and makes no false one."""
    known, length = recorded(exercise), min(len(steps(exercise)), STEPS)
    causes = [answer.causes[0] for answer in mistakes(exercise)]
    return sorted(causes) != sorted(cause for cause, _ in known) or any(len(s) != length for _, s in known)
