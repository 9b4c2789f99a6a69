"""Grade a whole class, and keep its automatic marks, manual marks and late penalties in gradebook.db.

The database is nbgrader's. This package writes no CSV and no page: reports/ does. Read `batch.py` first.

batch.py         decides who needs grading, and grades several students at a time
save_marks.py    saves one student's automatic marks
read_marks.py    reads the marks of a whole class in a few queries
late_penalty.py  computes the late penalty, and grants extensions
manual_marks.py  sets a manual mark aside when the answer that it was given for changes
grader_notes.py  adds the rubric and earlier marks to the notebook that Formgrader shows
cells.py         keeps the gradebook's list of cells up to date with the master notebook
enrolment.py     adds students to the gradebook, and moves a submission to another id
id_spelling.py   gives one id to a student whom the roster spells differently, as in s1 and S1
database.py      opens and locks the gradebook
"""
