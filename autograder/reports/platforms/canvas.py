"""Canvas's gradebook export, by lib/gradebook_importer.rb."""

import re

from autograder.intake.names import fold
from autograder.intake.spreadsheet import Sheet
from autograder.reports.platforms.form import Column, Form

ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
LEADING = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
)


def form(sheet: Sheet) -> Form:
    """The row of points is left out, since an import would set the assignment's maximum from it."""
    rows = (sheet.padded(row) for _, row in sheet.rows)
    points = next((row for row in rows if "pointspossible" in map(fold, row[:2])), sheet.padded([]))
    titles = {i: ASSIGNMENT.fullmatch(heading.strip()) for i, heading in enumerate(sheet.headings)}
    return Form(
        [Column(i, title[1], points[i].strip()) for i, title in titles.items() if title],
        [i for i, key in enumerate(sheet.keys) if key in (*LEADING, "section")],
        delimiter=";" if sheet.delimiter == ";" else ",",
        closed=lambda row, column: "excused" if row[column.index].strip().upper() == "EX" else "",
    )
