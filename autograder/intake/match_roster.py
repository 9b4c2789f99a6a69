"""Which student, or which team, on a roster a sender is. It never guesses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.grading.file_names import bare
from autograder.intake.names import fold, spellings
from autograder.intake.roster import Student
from autograder.intake.senders import Sender
from autograder.intake.submitted import safe_name

NOT_ON_ROSTER = "not on the roster"
TEAM_WORD = re.compile(r"(team|group|gruppe|groupe|grupo|gruppo|groep|[eé]quipe|equipo)(?![^\W\d_])", re.I)
GIVE_TEAMS = "Nobody has its marks yet: list the members with --teams"


@dataclass(frozen=True)
class Match:
    ids: Sequence[str] = ()  # None, where the note says why.
    team: str = ""
    note: str = ""


def identify(senders: Sequence[Sender], roster: Sequence[Student], assignment: str) -> dict[str, Match]:
    """By sender's key."""
    prefixes = Counter(prefix for sender in senders for prefix, _ in _splits(sender))
    matches = {sender.key: _match(sender, roster, assignment, prefixes) for sender in senders}
    alone = [s for s in senders if s.number and not matches[s.key].team and matches[s.key].ids]
    claims = Counter(matches[sender.key].ids[0] for sender in alone)
    numbers = {number for student in roster for number in student.numbers}
    for sender in alone:
        if claims[student := matches[sender.key].ids[0]] > 1 and sender.key not in numbers:
            matches[sender.key] = Match(
                note=f"{NOT_ON_ROSTER} for certain: another sender also fits {student}"
            )
    return matches


def _match(sender: Sender, roster: Sequence[Student], assignment: str, prefixes: Counter[str]) -> Match:
    students, team = find(sender, roster, assignment), _team(sender.name, roster)
    if team and (sender.number or not students):
        return team
    # Before 4.1, Moodle gave each member a folder, `Team-Name`. Brightspace has one, `Team - Name`.
    for prefix, name in _splits(sender) if sender.platform and len(students) < 2 else ():
        member = find(Sender(name, sender.platform, sender.number), roster, assignment)
        is_team = _team(prefix, roster) or prefixes[prefix] > 1 or TEAM_WORD.match(prefix)
        if sender.platform == "brightspace" and is_team and not students:
            return _team(prefix, roster) or Match(note=f"{NOT_ON_ROSTER}: it is a team. {GIVE_TEAMS}")
        if len(member) == 1 and is_team and fold(sender.name) not in member[0].spellings:
            return Match([safe_name(member[0].id)], prefix)
    if len(students) == 1:
        return Match([safe_name(students[0].id)])
    if students:
        return Match(note=f"{NOT_ON_ROSTER} for certain: may be {' or '.join(s.id for s in students[:5])}")
    if holder := next((s for s in roster if sender.key in s.numbers), None):
        why = f"it has the number of {holder.name} and another name, as a team would"
        return Match(team=sender.name, note=f"{NOT_ON_ROSTER}: {why}. {GIVE_TEAMS}")
    if TEAM_WORD.match(sender.name) and (roster or sender.platform):
        return Match(team=sender.name, note=f"{NOT_ON_ROSTER}: it seems to be a team. {GIVE_TEAMS}")
    return Match(note=NOT_ON_ROSTER if roster else "")


def _team(name: str, roster: Sequence[Student]) -> Match | None:
    alike = {team for student in roster for team in student.teams if fold(team) == fold(name)}
    if not alike:
        return None
    if len(alike) > 1 and name not in alike:
        return Match(team=name, note=f"{NOT_ON_ROSTER} for certain: may be {' or '.join(sorted(alike))}")
    team = name if name in alike else alike.pop()
    return Match([safe_name(student.id) for student in roster if team in student.teams], team)


def _splits(sender: Sender) -> list[tuple[str, str]]:
    name = sender.name
    return [(name[: dash.start()].strip(), name[dash.end() :].strip()) for dash in re.finditer("-", name)]


def find(sender: Sender, roster: Sequence[Student], assignment: str) -> list[Student]:
    """Those whom the sender may be, by the surest sign that fits anyone."""
    plain = re.sub(re.escape(assignment), "", bare(f"{sender.name}.ipynb"), flags=re.IGNORECASE).strip(" _-")
    names = {sender.name.casefold(), plain.casefold()}
    spelt = spellings(sender.name) | spellings(plain)
    by_name = [s for s in roster if spelt & s.spellings]
    return (
        [s for s in roster if sender.key in s.numbers and _may_be_called(s, sender)]
        or [s for s in roster if s.id == sender.name]
        or [s for s in roster if names & s.handles]
        or [s for s in by_name if sender.number in s.handles]
        or [s for s in by_name if s.name.casefold() in names]
        or by_name
    )


def _may_be_called(student: Student, sender: Sender) -> bool:
    """A number alone proves nothing: a team's folder has a group's number, or one member's."""
    called, words = fold(sender.name), student.name.replace("-", " ").split()
    if called in (student.label, sender.number) or called in student.spellings:
        return True
    if not words:
        return not TEAM_WORD.match(sender.name)
    # Older versions of Canvas leave out every letter that is not ASCII.
    forms = [{fold(word), fold(word.encode("ascii", "ignore").decode())} - {""} for word in words]
    return sum(any(form in called for form in word) for word in forms) >= min(2, len(words))
