"""Copy a platform's download, a folder or a single file to submitted/, under the students' ids."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.assignment import Assignment
from autograder.grading.files import File, folder_files, zip_files
from autograder.intake.downloads import parse_names
from autograder.intake.exchange import EXCHANGE_FILES
from autograder.intake.intake_record import IntakeRecord, Version
from autograder.intake.match_roster import RosterMatch
from autograder.intake.names import normalize
from autograder.intake.senders import Attempt, Sender, group_by_sender
from autograder.intake.student_ids import StudentLookup
from autograder.intake.submitted import submission_folder, uses_exchange
from autograder.intake.versions import SINGLE_FILE, STUDENT_OPTION, WHOLE_CLASS, VersionStore
from course_utils.errors import CourseError, Ungradable

CANVAS_LATE = "Canvas marked it late"
SINGLE_FILE_TYPES = (".ipynb", ".pdf", ".html", ".json", ".txt")  # Any other file is read as a zip.

MatchedSenders = list[tuple[Sender, RosterMatch]]  # All the senders whose work goes to one student.


def collect_submissions(
    path: Path,
    course: CourseDirectory,
    assignment: Assignment,
    lookup: StudentLookup,
    move_submission: Callable[[CourseDirectory, str, str, str], None],
    sent_by: str = "",
    sent_at: datetime | None = None,
) -> list[str]:
    """Copy the submissions in `path`, and return the names of the files that belong to nobody.

    `sent_by` and `sent_at` are the options --student and --sent-at. When the roster gives a new id to earlier
    work, `move_submission(course, assignment's name, old id, new id)` must move that work and its marks.
    """
    name, ignored = assignment.name, list[str]()
    with ExitStack() as open_files:
        files = _list_files(path, open_files)
        if sent_by:
            senders = [_single_sender(path, files, sent_by, name)]
            matches = {senders[0].key: lookup.resolve(sent_by)}
        else:
            known_ids = {id_ for s in (*lookup.roster, *lookup.enrolled) for id_ in s.aliases | s.sender_keys}
            senders, ignored = group_by_sender(files, name, assignment.others, known_ids)
            if not senders:
                advice = f" If {ignored[0]} is one student's, say whose with --student." if ignored else ""
                raise CourseError(f"{path} holds no submissions with a student's name.{advice}")
            matches = lookup.assign_ids(senders)
            ids_in_use = {student for match in matches.values() for student in match.ids}
            for sender in senders:
                if len(previous := lookup.previous_ids(sender)) == 1 and previous[0] not in ids_in_use:
                    move_submission(course, name, previous[0], matches[sender.key].ids[0])

        by_student = _group_by_student([(sender, matches[sender.key]) for sender in senders], lookup)
        folders = {student: submission_folder(course, student, name) for student in by_student}
        on_exchange = uses_exchange(course, name)
        for student, teammate in _find_team_changes(by_student, lookup.records).items():
            teammates_folder = submission_folder(course, teammate, name) if teammate else None
            VersionStore(folders[student], assignment, on_exchange).change_team(teammates_folder)
        is_single_file = path.suffix.lower() in SINGLE_FILE_TYPES
        route = STUDENT_OPTION if sent_by else SINGLE_FILE if is_single_file else WHOLE_CLASS
        arrival = Version(str(path.resolve()), route, datetime.now().isoformat(" ", "minutes"))
        for student, matched in by_student.items():
            _store_attempts(
                matched, arrival, sent_at, VersionStore(folders[student], assignment, on_exchange)
            )
    return ignored


def _list_files(path: Path, open_files: ExitStack) -> list[File]:
    """List the files in a folder or a zip. A student's empty folder counts as a refused file."""
    try:
        if path.is_dir():
            files = folder_files(path)
            folders = [one for one in path.glob("[!._]*") if one.is_dir() and not one.is_symlink()]
            empty = [folder.name for folder in folders if not folder_files(folder)]
            return files + [File.refused((name, "the folder"), "is empty") for name in empty]
        if path.suffix.lower() in SINGLE_FILE_TYPES:
            return [File.on_disk((path.name,), path)]
        return zip_files(open_files.enter_context(path.open("rb")))
    except Ungradable as cause:
        raise CourseError(f"{path} {cause}.") from cause


def _single_sender(path: Path, files: list[File], sent_by: str, assignment: str) -> Sender:
    """Give all the files to the student whom --student names, unless they are several students' work."""
    people = {(parsed.sender, parsed.number) for parsed in parse_names(files, assignment).values()}
    if len(people) > 1:
        raise CourseError(f"{path} is a download with {len(people)} students' work. Leave --student out.")
    if not (files := [file for file in files if file.name not in EXCHANGE_FILES]):
        raise CourseError(f"{path} holds no files.")
    return Sender(sent_by, attempts={"": Attempt(files)})


def _group_by_student(matched: MatchedSenders, lookup: StudentLookup) -> dict[str, MatchedSenders]:
    """Return each student's senders. A file that one member sends outside a platform goes to the team."""
    by_student = defaultdict(list)
    for sender, match in matched:
        for student in match.ids:
            by_student[student].append((sender, match))
    # A student stays in the team of their last submission, unless the roster now lists them in another.
    listed = {s.stored_id: set(map(normalize, s.teams)) for s in lookup.roster if s.teams}
    teams = {student: record.team for student, record in lookup.records.items()}
    teams = {s: team for s, team in teams.items() if s not in listed or normalize(team) in listed[s]}
    for student, [(sender, match), *_] in list(by_student.items()):
        if not sender.platform and not match.team and (team := teams.get(student)):
            members = [s for s in teams if teams[s] == team and (s == student or s not in by_student)]
            note = f"the file that was sent for {student} counts for all of {team}"
            team_match = RosterMatch(members, team, note if len(members) > 1 else match.note)
            by_student.update({member: [(sender, team_match)] for member in members})
    return by_student


def _find_team_changes(
    by_student: Mapping[str, MatchedSenders], records: Mapping[str, IntakeRecord]
) -> dict[str, str]:
    """Map each student who leaves a team, or joins one that has work, to an earlier member of it, or ""."""
    old_teams, changes = {student: normalize(record.team) for student, record in records.items()}, {}
    for student, [(_, match), *_] in by_student.items():
        if match.team and old_teams.get(student, "") != normalize(match.team):
            teammate = next((s for s in match.ids if old_teams.get(s) == normalize(match.team)), "")
            if teammate or old_teams.get(student):
                changes[student] = teammate
    return changes


def _store_attempts(
    matched: MatchedSenders, arrival: Version, sent_at: datetime | None, store: VersionStore
) -> None:
    """Store each of one student's attempts as a version, and update their intake record."""
    record, senders = store.record, [sender for sender, _ in matched]
    platform = next((sender.platform for sender in senders if sender.platform), "")
    is_late = any(sender.is_late for sender in senders) or (not platform and CANVAS_LATE in record.notes)
    attempts, version_notes = [a for sender in senders for a in sender.attempts.values()], []
    for attempt in _latest_first(attempts):
        time = attempt.time or sent_at
        handed_in = time.astimezone(UTC).replace(tzinfo=None).isoformat(" ") if time else ""
        version = replace(arrival, route=platform or arrival.route, order=attempt.order, handed_in=handed_in)
        version_notes.append(store.add(attempt.files, version))

    # Today's keys replace the older ones from the same platform. Keys from other routes stay.
    old_keys = [key for key in record.senders if not (platform and key.startswith(f"{platform}:"))]
    new_keys = [sender.key for sender, match in matched if sender.platform or len(match.ids) == 1]
    record.senders = list(dict.fromkeys(old_keys if arrival.route == STUDENT_OPTION else old_keys + new_keys))
    record.team = next((match.team for _, match in matched if match.team), "")
    notes = [*(match.note for _, match in matched), CANVAS_LATE if is_late else "", version_notes[0]]
    record.notes = list(dict.fromkeys(filter(None, [*notes, _note_empty_attempt(attempts)])))
    record.write(store.folder)


def _latest_first(attempts: list[Attempt]) -> list[Attempt]:
    """Return the attempts that have files: the undated ones merged into one, and then the latest first."""
    undated = [attempt for attempt in attempts if not attempt.time]
    files = [file for attempt in undated for file in attempt.files]
    merged = Attempt(files, attachment=max((attempt.attachment for attempt in undated), default=0))
    dated = sorted((a for a in attempts if a.time), key=lambda attempt: attempt.order, reverse=True)
    placeholder = Attempt([File.refused(("the attempt",), "has no file")])
    return [attempt for attempt in (merged, *dated) if attempt.files] or [placeholder]


def _note_empty_attempt(attempts: list[Attempt]) -> str:
    """Return a note if the last attempt has no file, such as a comment, and an earlier one is graded."""
    dated = sorted((attempt for attempt in attempts if attempt.time), key=lambda attempt: attempt.order)
    if dated and not dated[-1].files and any(attempt.files for attempt in dated):
        return f"the attempt of {dated[-1].time:%Y-%m-%d %H:%M} has no file, so the one before it was graded"
    return ""
