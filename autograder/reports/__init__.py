"""Turn the gradebook's marks into CSV files, a feedback page for each student, and the class report.

This package runs no student's code and changes no mark. Read `result.py` first.

result.py         holds one student's score, status and notes, which every output shows
read_results.py   builds those results from the gradebook, with the late penalty and a team's shared marks
feedback_page.py  renders and writes a student's feedback page
class_report.py   computes the statistics of the class report
marks_csv.py      makes marks.csv, for one assignment
term_csv.py       makes term.csv, with every assignment and a weighted total
rendering.py      sets up Jinja for the templates
markdown.py       renders the Markdown and the maths of comments and written answers
platforms/        makes the files to upload to Moodle, Canvas, Blackboard and Brightspace

To change the wording or the layout of a page, edit its template, and run `course grade` again:

templates/feedback_page.html  a student's feedback page
templates/class_report.html   the class report
templates/base.html           the frame and the CSS of both pages
templates/macros.html         the macros that both pages use
"""
