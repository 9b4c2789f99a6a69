"""What `course grade` says when it has ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from autograder.grading.choose import UNORDERED
from autograder.reports.marks import NEEDS_A_LOOK, NOTHING_SENT, Result
from course_utils.commands.console import out, printable

MAX_NAMED = 8


def summarize(results: Sequence[Result], ignored: Sequence[str]) -> None:
    sent = [result for result in results if result.cause != NOTHING_SENT]
    lines = [", ".join(f"{n} {status}" for status, n in sorted(Counter(r.status for r in sent).items()))]
    lines += [f"needs-review: {r.student}: {r.cause}" for r in sent if r.cause]
    lines += [f"{NEEDS_A_LOOK}: {r.student}: {name}: {why}" for r in sent for name, why in r.doubts.items()]
    lines += [f"{r.student}: {note}" for r in sent for note in r.record.notes if UNORDERED in note]
    lines += [f"{r.student}: {note}" for r in sent for note in (*r.remarks, "; ".join(r.lateness)) if note]
    lines += [f"missing: {r.student} {r.name}" for r in results if r.cause == NOTHING_SENT]
    lines += [f"not graded, since it is no student's submission: {name}" for name in ignored]
    if any(".ipynb" in name for name in ignored):
        lines.append("To grade such a file, give it alone, and say whose it is with --student.")
    if count := sum(not result.record.contained for result in sent):
        lines.append(f"Graded without containment: {count}. A run with containment grades them again.")
    waiting = defaultdict(list)
    for result in sent:
        for cell in result.unmarked:
            waiting[cell].append(result.student)
    if count := sum(bool(result.pending) for result in results):
        lines.append(f"Written answers to mark in Formgrader: {count}. Then run this again.")
    for cell, students in waiting.items():
        more = f" and {len(students) - MAX_NAMED} more" if len(students) > MAX_NAMED else ""
        lines.append(f"  {cell}: {', '.join(students[:MAX_NAMED])}{more}")
    say(lines)


def say(lines: Iterable[str]) -> None:
    for line in lines:
        out.print(printable(" ".join(line.splitlines())))
