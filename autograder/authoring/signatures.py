"""Record hashes of each known wrong answer's results, by which the checks recognize the same mistake."""

import json

from autograder.answers import Answer, known_answers
from course_utils.atomic_write import write_atomically
from course_utils.checks import Probe
from course_utils.checks.diagnosis import signatures
from course_utils.checks.runner import CALL_SECONDS
from course_utils.checks.subtests import isolated_torch_state, list_subtests, run_subtests
from course_utils.checks.wording import is_exercise_cause


def _answers_to_record(exercise: str) -> list[Answer]:
    """List the course's wrong answers with a cause of their exercise. General slips need no signature."""
    ours = [answer for answer in known_answers(exercise) if ".own." not in answer.function.__module__]
    return [answer for answer in ours if answer.causes and is_exercise_cause(answer.causes[0])]


def record_signatures(exercise: str) -> None:
    """Write an exercise's file of signatures."""
    lines = {}
    for answer in _answers_to_record(exercise):
        with isolated_torch_state():
            probe = Probe(exercise, answer.function, strict=True, seconds=CALL_SECONDS, quiet=True)
            hashes = signatures.signature_of(run_subtests(probe, list_subtests(exercise)))
        if set(hashes) != {signatures.PASSED}:
            lines[answer.name] = " ".join([answer.causes[0] + signatures.AND_MORE * answer.has_more, *hashes])
    if lines:
        write_atomically(signatures.FOLDER / f"{exercise}.json", json.dumps(lines, indent=0) + "\n")
        signatures.read_lines.cache_clear()


def signatures_are_stale(exercise: str) -> bool:
    """Tell whether the number of subtests or the known causes have changed since the recording.

    This misses smaller changes, such as to one case. Those can lose a cause, but they make no false one.
    """
    known = signatures.load_signatures(exercise)
    length = min(len(list_subtests(exercise)), signatures.MAX_SUBTESTS)
    causes = [answer.causes[0] for answer in _answers_to_record(exercise)]
    # An answer that never ends is stopped early, so only the longest signature tells the number of subtests.
    recorded = max((len(signature) for _, signature in known), default=length)
    return sorted(causes) != sorted(cause for cause, _ in known) or recorded != length
