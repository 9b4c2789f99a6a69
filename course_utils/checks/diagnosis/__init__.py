"""Find the cause of a failed check. A cause is named only on evidence, and the answer is never changed.

The main method is automated program repair: if the checks pass after one small change to a copy of the
answer, then that change shows the mistake. A "slip" is a mistake that any exercise can have, such as a
missing `dim`. Read explain.py first.

    explain.py           try each kind of evidence in turn
    errors.py            classify an exception by its type and message
    in_place.py          find the line that changes an argument
    signatures.py        recognize a known wrong answer by its results, which signatures/ stores as hashes
    repair_search.py     find a repair with which the checks pass, within a time budget
    call_repairs.py      repairs that change a call to torch as it runs
    source_repairs.py    repairs that edit the source, from expression_edits.py and statement_edits.py
    answer_copy.py       copy an answer and its helpers
    fork.py              run edited code in a forked process
"""
