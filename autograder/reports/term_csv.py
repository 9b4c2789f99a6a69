"""The term's marks: a row for each student, a column for each assignment, and a weighted total."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.intake.roster import Student
from autograder.reports.marks import NOTHING_SENT, Result, number
from autograder.reports.marks_csv import as_text

Term = Mapping[str, Mapping[str, Result]]  # By student, and then by assignment.


def total(results: Mapping[str, Result], weights: Mapping[str, float]) -> float | None:
    """Out of 100. Work that was never handed in counts as 0, and a mark that is not final leaves no total."""
    counted = {name: result for name, result in results.items() if weights[name]}
    if any(result.not_final not in ("", NOTHING_SENT) for result in counted.values()):
        return None
    earned = sum(weights[name] * (r.score or 0) / r.max_score for name, r in counted.items())
    return round(100 * earned / sum(weights[name] for name in counted), 2)


def term_csv(term: Term, weights: Mapping[str, float]) -> str:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["student", "name", *weights, "total", "notes"])
    for student, results in term.items():
        name = next(iter(results.values())).name
        scores = [None if result.not_final else result.score for result in results.values()]
        notes = [
            f"{assignment}: {note}"
            for assignment, result in results.items()
            for note in filter(None, (result.not_final, *result.lateness, *result.containment))
        ]
        numbers = map(number, (*scores, total(results, weights)))
        writer.writerow([as_text(student), as_text(name), *numbers, as_text("; ".join(notes))])
    return text.getvalue()


def withhold_totals(term: Term, pairs: Sequence[tuple[str, str]]) -> None:
    """Where two ids may be one student, do not count as 0 for one what the other has handed in."""
    for one, other in [*pairs, *(pair[::-1] for pair in pairs)]:
        for name, result in term[one].items():
            if result.cause == NOTHING_SENT and term[other][name].record.saved:
                result.cause = f"may have been handed in as {other}"


def doubles(term: Term, known: Sequence[Student]) -> list[tuple[str, str]]:
    """Return the pairs of ids that share a name or an address, and never both handed in one assignment."""
    sent = {
        s: {name for name, r in results.items() if r.cause != NOTHING_SENT} for s, results in term.items()
    }
    by_sign = defaultdict(list)
    for student in (student for student in known if student.id in sent):
        for sign in student.spellings | student.handles:
            by_sign[sign].append(student.id)
    pairs = {(a, b) for ids in by_sign.values() for a in ids for b in ids if a < b}
    address = {student.id: student.email.casefold() for student in known}
    apart = {(a, b) for a, b in pairs if address[a] and address[b] and address[a] != address[b]}
    return sorted((a, b) for a, b in pairs - apart if sent[a] | sent[b] and not sent[a] & sent[b])
