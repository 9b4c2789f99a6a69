"""Give each sender a student id, and copy their files to submitted/."""

from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from autograder.assignment import Assignment
from autograder.classroom.gradebook import rename_student
from autograder.classroom.roster import Student, find
from autograder.classroom.senders import Sender, senders
from autograder.classroom.submitted import Receipt, folder_of, safe_name, store, students_of
from autograder.grading.files import File, folder_files, zip_files
from course_utils.errors import CourseError, Ungradable

NOT_ON_ROSTER = "not on the roster"


def collect(path: Path, course: CourseDirectory, assignment: Assignment, roster: list[Student]) -> list[str]:
    """Returns the names of the files that belong to nobody."""
    with ExitStack() as stack:
        found, ignored = senders(_files(path, stack), assignment.name, set(assignment.others))
        if not found:
            raise CourseError(f"{path} holds no submissions.")
        # A sender keeps the id of an earlier run, with its manual marks, unless the roster now gives one.
        earlier = {
            key: student
            for student in students_of(course, assignment.name)
            for key in Receipt.read(folder_of(course, student, assignment.name)).senders
        }
        listed, notes = _on_roster(found, roster, assignment.name)
        ids = {**earlier, **listed}
        namesakes = Counter(safe_name(sender.name).casefold() for sender in found)
        groups = defaultdict(list)
        for sender in found:
            if sender.key not in ids:
                ids[sender.key] = _new_id(sender, ids, namesakes[safe_name(sender.name).casefold()] > 1)
            elif earlier.get(sender.key, ids[sender.key]) != ids[sender.key]:
                rename_student(course, assignment.name, earlier[sender.key], ids[sender.key])
            groups[ids[sender.key]].append(sender)
        for student, group in groups.items():
            receipt = Receipt([s.key for s in group], [notes[s.key] for s in group if s.key in notes])
            if any(sender.late for sender in group):
                receipt.notes.append("Canvas marked it late")
            store(
                [file for s in group for file in s.files],
                folder_of(course, student, assignment.name),
                receipt,
            )
    return ignored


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
        if path.suffix.lower() == ".ipynb":
            return [File.on_disk((path.name,), path)]
        return zip_files(stack.enter_context(path.open("rb")))
    except Ungradable as cause:
        raise CourseError(f"{path} {cause}.") from cause


def _on_roster(
    found: list[Sender], roster: list[Student], assignment: str
) -> tuple[dict[str, str], dict[str, str]]:
    """By sender: the id of those who are surely one student, and a note for the others."""
    matches = {sender.key: find(sender, roster, assignment) for sender in found} if roster else {}
    claims = Counter(matches[s.key][0].id for s in found if s.number and len(matches.get(s.key, [])) == 1)
    ids, notes = {}, {}
    for key, students in matches.items():
        if not students:
            notes[key] = NOT_ON_ROSTER
        elif len(students) > 1:
            notes[key] = f"{NOT_ON_ROSTER} for certain: may be {' or '.join(s.id for s in students[:5])}"
        elif claims[students[0].id] > 1 and key not in students[0].numbers:
            notes[key] = f"{NOT_ON_ROSTER} for certain: another sender also fits {students[0].id}"
        else:
            ids[key] = safe_name(students[0].id)
    return ids, notes


def _new_id(sender: Sender, ids: dict[str, str], has_namesake: bool) -> str:
    """The sender's name. Only two who are surely different people get different ids for one name."""
    name = safe_name(sender.name)
    holders = [key for key, student in ids.items() if student.casefold() == name.casefold()]
    if sender.number and (has_namesake or any(key.startswith(f"{sender.platform}:") for key in holders)):
        return f"{name}_{sender.number}"
    taken = {student.casefold() for student in ids.values()} if has_namesake else set()
    names = (name, *(f"{name}_{number}" for number in range(2, len(ids) + 3)))
    return next(name for name in names if name.casefold() not in taken)
