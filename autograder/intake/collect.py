"""Copy a download, a folder or a mailed file to submitted/, under its students' ids."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.assignment import Assignment
from autograder.gradebook.enrolment import rename_student
from autograder.grading.files import File, folder_files, zip_files
from autograder.intake.downloads import labels
from autograder.intake.match_roster import NOT_ON_ROSTER, Match
from autograder.intake.names import fold
from autograder.intake.roster import Student
from autograder.intake.senders import Attempt, Sender, senders
from autograder.intake.student_ids import Receipts, assign, holders, named
from autograder.intake.submitted import (
    EXCHANGE_FILES,
    Receipt,
    Version,
    folder_of,
    receipts_of,
    uses_exchange,
)
from autograder.intake.versions import FOLDER, MAIL, NAMED, change_team, store
from course_utils.errors import CourseError, Ungradable

CANVAS_LATE = "Canvas marked it late"
ONE_FILE = (".ipynb", ".pdf", ".html", ".json", ".txt")


def collect(
    path: Path,
    course: CourseDirectory,
    assignment: Assignment,
    roster: Sequence[Student],
    known: Sequence[Student] = (),
    owner: str = "",
    sent_at: datetime | None = None,
) -> list[str]:
    """Returns the names of the files that belong to nobody.

    `known` are the students in the gradebook. `owner` is whose all of `path` is, if that was said.
    """
    name, ignored = assignment.name, list[str]()
    receipts = receipts_of(course, name)
    with ExitStack() as stack:
        files = _files(path, stack)
        if owner:
            found = [_sole_sender(path, files, owner, name)]
            matches = {found[0].key: named(found[0], roster, known, receipts, name)}
        else:
            signs = {sign for s in (*roster, *known) for sign in s.handles | s.numbers}
            found, ignored = senders(files, name, assignment.others, signs)
            if not found:
                advice = f" If {ignored[0]} is one student's, say whose with --student." if ignored else ""
                raise CourseError(f"{path} holds no submissions with a student's name.{advice}")
            matches = assign(found, roster, known, receipts, name)
            _follow_the_roster(found, matches, receipts, course, name)
        route = NAMED if owner else MAIL if path.suffix.lower() in ONE_FILE else FOLDER
        arrival = Version(str(path.resolve()), route, datetime.now().isoformat(" ", "minutes"))
        on_exchange = uses_exchange(course, name)
        groups = _by_student(found, matches, receipts, roster)
        for student, teammate in _newcomers(groups, receipts).items():
            theirs = folder_of(course, teammate, name) if teammate else None
            change_team(folder_of(course, student, name), theirs, on_exchange)
        for student, group in groups.items():
            _deliver(group, arrival, sent_at, folder_of(course, student, name), assignment, on_exchange)
    return ignored


def hand_over(
    student: str,
    owner: str,
    course: CourseDirectory,
    name: str,
    roster: Sequence[Student],
    known: Sequence[Student],
) -> None:
    """Work that is kept under the id `student`, a makeshift one, moves to `owner` with its marks."""
    receipts = receipts_of(course, name)
    new, *others = named(Sender(owner), roster, known, receipts, name).ids
    if others or new in receipts:
        raise CourseError(f"{owner} has work already. To replace it, copy the file elsewhere, and give that.")
    rename_student(course, name, student, new)
    receipt = receipts[student]
    receipt.notes = [note for note in receipt.notes if not note.startswith(NOT_ON_ROSTER)]
    receipt.write(folder_of(course, new, name))


def _files(path: Path, stack: ExitStack) -> list[File]:
    try:
        if path.is_dir():
            files = folder_files(path)
            empty = [
                p.name
                for p in path.glob("[!._]*")
                if p.is_dir() and not p.is_symlink() and not folder_files(p)
            ]
            return files + [File.refused((name, "the folder"), "is empty") for name in empty]
        if path.suffix.lower() in ONE_FILE:
            return [File.on_disk((path.name,), path)]
        return zip_files(stack.enter_context(path.open("rb")))
    except Ungradable as cause:
        raise CourseError(f"{path} {cause}.") from cause


def _sole_sender(path: Path, files: list[File], owner: str, assignment: str) -> Sender:
    people = {(label.name, label.number) for label in labels(files, assignment).values()}
    if len(people) > 1:
        raise CourseError(f"{path} is a download with {len(people)} students' work. Leave --student out.")
    if not (files := [file for file in files if file.name not in EXCHANGE_FILES]):
        raise CourseError(f"{path} holds no files.")
    return Sender(owner, attempts={"": Attempt(files)})


def _follow_the_roster(
    found: list[Sender], matches: Mapping[str, Match], receipts: Receipts, course: CourseDirectory, name: str
) -> None:
    """Work that was kept under a makeshift id moves, with its marks, to the id that the roster gives."""
    in_use = {student for match in matches.values() for student in match.ids}
    for sender in found:
        before = holders(sender, receipts)
        if len(before) == 1 and before[0] not in in_use:
            rename_student(course, name, before[0], matches[sender.key].ids[0])


def _by_student(
    found: list[Sender], matches: Mapping[str, Match], receipts: Receipts, roster: Sequence[Student]
) -> dict[str, list[tuple[Sender, Match]]]:
    """What one member of a team mails is the team's, unless today's list has them in another team."""
    groups = defaultdict(list)
    for sender in found:
        for student in matches[sender.key].ids:
            groups[student].append((sender, matches[sender.key]))
    listed = {student.id: set(map(fold, student.teams)) for student in roster if student.teams}
    teams = {s: r.team for s, r in receipts.items() if fold(r.team) in listed.get(s, {fold(r.team)})}
    for student, [(sender, match), *_] in list(groups.items()):
        if not sender.platform and not match.team and (team := teams.get(student)):
            members = [s for s in teams if teams[s] == team and (s == student or s not in groups)]
            note = f"the file that was sent for {student} counts for all of {team}"
            for member in members:
                groups[member] = [(sender, Match(members, team, note if len(members) > 1 else match.note))]
    return groups


def _newcomers(groups: Mapping[str, list[tuple[Sender, Match]]], receipts: Receipts) -> dict[str, str]:
    """Those who come from another team, or join one that has work; each with an earlier member."""
    found = {}
    for student, [(_, match), *_] in groups.items():
        before = fold(receipts[student].team) if student in receipts else ""
        if match.team and before != fold(match.team):
            members = (s for s in match.ids if s in receipts and fold(receipts[s].team) == fold(match.team))
            if (teammate := next(members, "")) or before:
                found[student] = teammate
    return found


def _deliver(
    group: list[tuple[Sender, Match]],
    arrival: Version,
    sent_at: datetime | None,
    folder: Path,
    assignment: Assignment,
    on_exchange: bool,
) -> None:
    receipt, sent = Receipt.read(folder), [sender for sender, _ in group]
    platform = next((sender.platform for sender in sent if sender.platform), "")
    is_late = any(sender.late for sender in sent) or (not platform and CANVAS_LATE in receipt.notes)
    notes = []
    for attempt in _attempts(sent):
        time = attempt.time or sent_at
        handed_in = time.astimezone(UTC).replace(tzinfo=None).isoformat(" ") if time else ""
        version = replace(arrival, route=platform or arrival.route, order=attempt.order, handed_in=handed_in)
        notes.append(store(attempt.files, version, folder, receipt, assignment, on_exchange))

    # A platform's earlier number for them gives way to today's. Those of other routes stay.
    kept = [key for key in receipt.senders if not (platform and key.startswith(f"{platform}:"))]
    keys = [s.key for s, match in group if arrival.route != NAMED and (s.platform or len(match.ids) == 1)]
    receipt.senders = list(dict.fromkeys([*kept, *keys]))
    receipt.team = next((match.team for _, match in group if match.team), "")
    said = [
        *(match.note for _, match in group),
        CANVAS_LATE if is_late else "",
        notes[0],
        _comment_after(sent),
    ]
    receipt.notes = list(dict.fromkeys(filter(None, said)))
    receipt.write(folder)


def _comment_after(sent: list[Sender]) -> str:
    dated = sorted((a for sender in sent for a in sender.attempts.values() if a.time), key=lambda a: a.order)
    if dated and not dated[-1].files and any(attempt.files for attempt in dated):
        return f"the attempt of {dated[-1].time:%Y-%m-%d %H:%M} has no file, so the one before it was graded"
    return ""


def _attempts(sent: list[Sender]) -> list[Attempt]:
    """The latest first. An attempt with no file, such as a comment, counts only if there is no other."""
    undated = [a for sender in sent for a in sender.attempts.values() if not a.time]
    dated = [a for sender in sent for a in sender.attempts.values() if a.time]
    files = [file for attempt in undated for file in attempt.files]
    together = Attempt(files, attachment=max((attempt.attachment for attempt in undated), default=0))
    attempts = [together, *sorted(dated, key=lambda attempt: str(attempt.time), reverse=True)]
    nothing = Attempt([File.refused(("the attempt",), "has no file")])
    return [attempt for attempt in attempts if attempt.files] or [nothing]
