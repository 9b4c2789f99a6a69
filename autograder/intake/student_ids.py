"""Choose the id under which each sender's work is stored, so that a student keeps one id across runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.intake.intake_record import IntakeRecord
from autograder.intake.match_roster import RosterMatch, match_senders
from autograder.intake.names import normalize
from autograder.intake.roster import Student
from autograder.intake.safe_names import id_key, safe_id
from autograder.intake.senders import Sender
from course_utils.errors import CourseError


@dataclass(frozen=True)
class StudentLookup:
    """Everything that says who the students of one assignment are."""

    assignment: str
    roster: Sequence[Student]  # This is empty if the instructor gave none.
    enrolled: Sequence[Student]  # The students who are in the gradebook already.
    records: Mapping[str, IntakeRecord]  # The submissions of earlier runs, by student id.

    def assign_ids(self, senders: Sequence[Sender]) -> dict[str, RosterMatch]:
        """Return each sender's ids, by `Sender.key`: from the roster, a past run or the gradebook, or new."""
        matches = match_senders(senders, self.roster, self.assignment)
        in_gradebook = {} if self.roster else match_senders(senders, self.enrolled, self.assignment)
        id_by_key = {key: student for student, record in self.records.items() for key in record.senders}
        name_counts = Counter(id_key(sender.name) for sender in senders)
        for sender in (sender for sender in senders if not matches[sender.key].ids):
            match, previous = matches[sender.key], self.previous_ids(sender)
            previous_team = self.records[previous[0]].team if previous else ""
            enrolled_ids = in_gradebook.get(sender.key, RosterMatch()).ids
            # An earlier release could take a team for one student. With a roster, that id is not reused.
            if previous and not (match.team and self.roster and not previous_team):
                is_confirmed = len(previous) > 1 or any(s.stored_id == previous[0] for s in self.roster)
                match = RosterMatch(previous, previous_team) if is_confirmed else replace(match, ids=previous)
            elif len(enrolled_ids) == 1 and not match.team and _may_reuse(enrolled_ids[0], sender, id_by_key):
                match = RosterMatch(enrolled_ids)
            else:
                has_namesake = name_counts[id_key(sender.name)] > 1
                match = replace(match, ids=[self._make_id(sender, id_by_key, has_namesake)])
            matches[sender.key], id_by_key[sender.key] = match, match.ids[0]
        return matches

    def previous_ids(self, sender: Sender) -> list[str]:
        """Return the ids under which earlier runs stored this sender's work."""
        return [student for student, record in self.records.items() if sender.key in record.senders]

    def resolve(self, who: str) -> RosterMatch:
        """Find the students whom the instructor means by an id, a login, a name, an address or a team."""
        records = self.records
        if who in records:
            return RosterMatch([who])
        if student := next((s for s in (*self.roster, *self.enrolled) if s.id == who), None):
            return RosterMatch([student.stored_id])
        if members := [s for s, r in records.items() if r.team and normalize(r.team) == normalize(who)]:
            return RosterMatch(members, records[members[0]].team)
        login_keys = {f"blackboard:{who.casefold()}", f":{who.casefold()}"}
        by_login = [s for s, record in records.items() if login_keys & set(map(str.casefold, record.senders))]
        if len(by_login) == 1 and not self.roster:
            return RosterMatch(by_login)
        [match] = match_senders([Sender(who)], self.roster or self.enrolled, self.assignment).values()
        if match.ids:
            return match
        if self.roster or "may be" in match.note:
            raise CourseError(f"--student {who} is {match.note}.")
        if stored := self._stored_spelling(who):
            return RosterMatch([stored])
        return RosterMatch([safe_id(who)], note="added as a new student" if self.enrolled else "")

    def _stored_spelling(self, name: str) -> str:
        """Return the id in use that would name the same folder as `name` on some system, or ""."""
        ids, key = (*self.records, *(student.stored_id for student in self.enrolled)), id_key(name)
        return name if name in ids else next((id_ for id_ in ids if id_key(id_) == key), "")

    def _make_id(self, sender: Sender, id_by_key: Mapping[str, str], has_namesake: bool) -> str:
        """Make an id from the sender's name. Add a number only if a different person has the same name."""
        name, listed = safe_id(sender.name), {id_key(student.stored_id) for student in self.roster}
        keys = [key for key, id_ in id_by_key.items() if id_key(id_) == id_key(name)]
        had_namesake = any(key.startswith(f"{sender.platform}:") and key != sender.key for key in keys)
        has_namesake |= id_key(name) in listed
        if sender.number and (has_namesake or had_namesake):
            return f"{name}_{sender.number}"
        if not has_namesake:
            return self._stored_spelling(sender.name) or name
        taken = listed | set(map(id_key, id_by_key.values()))
        choices = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
        return next(choice for choice in choices if id_key(choice) not in taken)


def _may_reuse(student: str, sender: Sender, id_by_key: Mapping[str, str]) -> bool:
    """Return whether a sender may take the id of an enrolled student with a similar name."""
    # Names with digits are ids, so "s1-2" need not be "s12". Two senders on one platform are two people.
    is_other_id = any(map(str.isdigit, sender.name)) and student.casefold() != sender.name.casefold()
    keys = [key for key, id_ in id_by_key.items() if id_ == student]
    return not is_other_id and not any(key.startswith(f"{sender.platform}:") for key in keys)
