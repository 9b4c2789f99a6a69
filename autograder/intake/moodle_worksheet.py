"""Moodle's grading worksheet in any language. Its headings are translated, and its columns keep their order.

By mod/assign/gradingtable.php: identifier, [full name, other fields], status, [group], [marker], grade,
maximum or scale, and two or more others.
"""

import re

from autograder.intake.names import fold

IDENTIFIER = re.compile(r"(\D+?)\s*(\d+)")
NUMBER = re.compile(r"\d+([.,]\d+)?")
ADDRESS = re.compile(r"\S+@\S+")
PARTICIPANT = re.compile(r"partici|parteci|teilnehm|deelnem|delta[gk]|osallis|uczest|участ|参加者|参与者")
ID_NUMBER = re.compile(r"idnumm?er|matrikel|numero(d|de)?(identifica\w*|id)|codiceidentificativo|id番号|学号")
STATUS = re.compile(r"statu[st]|e?stato|estado|tila|статус|ステータス|状态")


def keys(headings: list[str], rows: list[list[str]]) -> list[str] | None:
    """The keys that an English worksheet's columns would have; None if it is one, or is no worksheet."""
    found = list(map(fold, headings))
    if found[0] == "identifier" or len(found) < 2 or IDENTIFIER.fullmatch(headings[0].strip()):
        return None
    labels = {match and fold(match[1]) for match in (IDENTIFIER.fullmatch(row[0].strip()) for row in rows)}
    if len(labels) != 1 or len(label := labels.pop() or "") < 3:
        return None
    columns = [{row[i].strip() if i < len(row) else "" for row in rows} for i in range(len(found))]
    maxima = [i for i in range(2, len(found)) if _is_maximum(columns[i], columns[i - 1])]
    has_decimals = bool(maxima) and not min(columns[maxima[-1]]).isdigit() and maxima[-1] < len(found) - 2
    if not (PARTICIPANT.match(label) or has_decimals):
        return None

    grade = maxima[-1] - 1 if maxima else len(found)
    named = {0: "identifier"}
    for i in range(1, grade):
        if ID_NUMBER.fullmatch(found[i]):
            named[i] = "idnumber"
        elif any(columns[i]) and all(ADDRESS.fullmatch(value) for value in columns[i] - {""}):
            named[i] = "email"
        elif STATUS.fullmatch(found[i]):
            named[i] = "status"
        elif i == 1 and grade > 2:
            named[i] = "fullname"
        elif i >= grade - 2:
            # If this is the status or the marker, no folder in a download has its name, and no harm is done.
            named[i] = "group" if i == grade - 1 else "team"
    if maxima:
        named |= {grade: "grade", grade + 1: "maximumgrade"}
    return [named.get(i, key) for i, key in enumerate(found)]


def _is_maximum(values: set[str], grades: set[str]) -> bool:
    is_one_number = len(values) == 1 and bool(NUMBER.fullmatch(min(values)))
    return is_one_number and all(NUMBER.fullmatch(grade) for grade in grades - {"", "-"})
