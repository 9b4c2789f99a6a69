"""Make the CSV of the term: a row for each student, a column for each assignment, and a weighted total."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.intake.roster import Student
from autograder.reports.marks_csv import escape_formula, format_csv
from autograder.reports.result import StudentResult, format_number

TermResults = Mapping[str, Mapping[str, StudentResult]]  # By student, and then by assignment.


def make_term_csv(term: TermResults, weights: Mapping[str, float]) -> str:
    """Return the text of the CSV. A score that is not final is left empty, with a note."""
    rows = [["student", "name", *weights, "total", "notes"]]
    for student, results in term.items():
        name = next(iter(results.values())).name
        scores = [None if result.why_not_final else result.score for result in results.values()]
        notes = "; ".join(
            f"{assignment}: {note}"
            for assignment, r in results.items()
            for note in filter(None, (r.why_not_final, *r.lateness_notes, *r.containment_notes))
        )
        numbers = map(format_number, (*scores, _weighted_total(results, weights)))
        rows.append([escape_formula(student), escape_formula(name), *numbers, escape_formula(notes)])
    return format_csv(rows)


def blocks_total(result: StudentResult, weights: Mapping[str, float]) -> bool:
    """Return whether the total must wait for this result. Missing work does not block it, but counts as 0."""
    return bool(weights[result.assignment.name] and result.why_not_final and not result.is_missing)


def _weighted_total(results: Mapping[str, StudentResult], weights: Mapping[str, float]) -> float | None:
    """Return a student's total out of 100, or None if a mark in it is not final."""
    if any(blocks_total(result, weights) for result in results.values()):
        return None
    earned = sum(weights[name] * (r.score or 0) / r.max_score for name, r in results.items() if weights[name])
    return round(100 * earned / sum(weights.values()), 2)


def find_duplicate_ids(term: TermResults, enrolled: Sequence[Student]) -> list[tuple[str, str]]:
    """Return the pairs of ids that share a name or an alias, and never both handed in one assignment."""
    work = {s: {name for name, r in results.items() if not r.is_missing} for s, results in term.items()}
    ids_by_name = defaultdict(list)
    for student in (student for student in enrolled if student.id in term):
        for name in student.name_variants | student.aliases:
            ids_by_name[name].append(student.id)
    pairs = {(a, b) for ids in ids_by_name.values() for a in ids for b in ids if a < b}
    email = {student.id: student.email.casefold() for student in enrolled}
    different = {(a, b) for a, b in pairs if email[a] and email[b] and email[a] != email[b]}
    return sorted((a, b) for a, b in pairs - different if work[a] | work[b] and not work[a] & work[b])


def withhold_totals(term: TermResults, duplicates: Sequence[tuple[str, str]]) -> None:
    """Block the total of an id that lacks work which its possible duplicate handed in."""
    for one, other in [*duplicates, *(pair[::-1] for pair in duplicates)]:
        for name, result in term[one].items():
            if result.is_missing and term[other][name].record.saved:
                result.why_no_score = f"may have been handed in as {other}"
