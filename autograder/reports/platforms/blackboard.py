"""Blackboard's Grade Center download. Its import goes by `Username`, and by the id in a column's heading."""

import csv
import re

from autograder.intake.spreadsheet import Sheet
from autograder.reports.platforms.form import Column, Form

# Exam 1 [Total Pts: 100 Score] |1720428. A calculated column has "up to 100".
HEADING = re.compile(r"(?P<title>.*?)\s*(?:\[[^\]:]*:\s*(?P<points>[^\]]*?)(?: \w+)?\])?\s*\|\d+", re.DOTALL)


def form(sheet: Sheet) -> Form:
    found = {i: HEADING.fullmatch(heading.strip()) for i, heading in enumerate(sheet.headings)}
    columns = [Column(i, match["title"], match["points"] or "") for i, match in found.items() if match]
    return Form(
        [column for column in columns if column.points is not None or not column.maximum],
        [i for i, key in enumerate(sheet.keys) if key in ("lastname", "firstname", "username", "studentid")],
        quoting=csv.QUOTE_ALL,
    )
