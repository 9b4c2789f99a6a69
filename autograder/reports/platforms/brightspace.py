"""Brightspace's export of grades. Its import takes ids and points, and no names."""

import re

from autograder.intake.spreadsheet import Sheet
from autograder.reports.platforms.form import Column, Form

# Softmax Points Grade <Numeric MaxPoints:10 Weight:5>
HEADING = re.compile(r"(?P<title>.*) Points Grade(?: <(?:.*MaxPoints:(?P<points>[\d.,]*\d))?.*>)?", re.DOTALL)


def form(sheet: Sheet) -> Form:
    found = {i: HEADING.fullmatch(heading.strip()) for i, heading in enumerate(sheet.headings)}
    return Form(
        [Column(i, match["title"], match["points"] or "") for i, match in found.items() if match],
        [i for i, key in enumerate(sheet.keys) if key in ("orgdefinedid", "username", "endoflineindicator")],
        is_capped=True,
    )
