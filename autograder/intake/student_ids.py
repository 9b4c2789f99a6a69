"""The ids under which senders' work is kept. A student keeps theirs across routes and runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.intake.match_roster import Match, identify
from autograder.intake.names import fold
from autograder.intake.roster import Student
from autograder.intake.senders import Sender
from autograder.intake.submitted import Receipt, safe_name
from course_utils.errors import CourseError

Receipts = Mapping[str, Receipt]  # By student, for one assignment.


def assign(
    found: Sequence[Sender],
    roster: Sequence[Student],
    known: Sequence[Student],
    receipts: Receipts,
    name: str,
) -> dict[str, Match]:
    """By sender's key: the roster's ids, or those of an earlier run, or a known student's, or a new one."""
    matches = identify(found, roster, name)
    remembered = {} if roster else identify(found, known, name)
    taken = {key: student for student, receipt in receipts.items() for key in receipt.senders}
    namesakes = Counter(safe_name(sender.name).casefold() for sender in found)
    for sender in found:
        if (match := matches[sender.key]).ids:
            continue
        before, recalled = holders(sender, receipts), remembered.get(sender.key, Match()).ids
        # An id that a roster does not confirm may be a released version's mistake, if the sender is a team.
        if before and not (match.team and roster and not receipts[before[0]].team):
            team = receipts[before[0]].team
            is_settled = len(before) > 1 or any(safe_name(student.id) == before[0] for student in roster)
            matches[sender.key] = Match(before, team) if is_settled else replace(match, ids=before)
        elif len(recalled) == 1 and not match.team and _is_free(recalled[0], sender, taken):
            matches[sender.key] = Match(recalled)
        else:
            has_namesake = namesakes[safe_name(sender.name).casefold()] > 1
            matches[sender.key] = replace(match, ids=[_new_id(sender, taken, has_namesake)])
        taken[sender.key] = matches[sender.key].ids[0]
    return matches


def holders(sender: Sender, receipts: Receipts) -> list[str]:
    return [student for student, receipt in receipts.items() if sender.key in receipt.senders]


def named(
    sender: Sender, roster: Sequence[Student], known: Sequence[Student], receipts: Receipts, name: str
) -> Match:
    """Whom `--student` means: an id, a login, a name, an address or a team."""
    if sender.name in receipts or any(student.id == sender.name for student in (*roster, *known)):
        return Match([safe_name(sender.name)])
    if team := [
        s for s, receipt in receipts.items() if receipt.team and fold(receipt.team) == fold(sender.name)
    ]:
        return Match(team, receipts[team[0]].team)
    logins = (f"blackboard:{sender.name.casefold()}", f":{sender.name.casefold()}")
    if (
        len(sent := [s for s, r in receipts.items() if any(key.casefold() in logins for key in r.senders)])
        == 1
        and not roster
    ):
        return Match(sent)
    match = identify([sender], roster or known, name)[sender.key]
    if match.ids:
        return match
    if roster or "may be" in match.note:
        raise CourseError(f"--student {sender.name} is {match.note}.")
    return Match([safe_name(sender.name)], note="a new student: nobody had this id" if known else "")


def _is_free(student: str, sender: Sender, taken: Mapping[str, str]) -> bool:
    """By one route, two senders are two people. Ids that differ only in their punctuation may be, too."""
    is_loose = any(map(str.isdigit, sender.name)) and student.casefold() != sender.name.casefold()
    keys = [key for key, holder in taken.items() if holder == student]
    return not is_loose and not any(key.startswith(f"{sender.platform}:") for key in keys)


def _new_id(sender: Sender, ids: Mapping[str, str], has_namesake: bool) -> str:
    """The sender's name. Only two who are surely different people get different ids for one name."""
    name = safe_name(sender.name)
    keys = [key for key, student in ids.items() if student.casefold() == name.casefold()]
    others = [key for key in keys if key.startswith(f"{sender.platform}:") and key != sender.key]
    if sender.number and (has_namesake or others):
        return f"{name}_{sender.number}"
    taken = {student.casefold() for student in ids.values()} if has_namesake else set()
    names = (name, *(f"{name}_{number}" for number in range(2, len(ids) + 3)))
    return next(name for name in names if name.casefold() not in taken)
