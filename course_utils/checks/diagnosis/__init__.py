"""Find the cause of a failed check. A cause is named only on evidence, and the answer is never changed.

The main method is automated program repair: if the checks pass after one small change to a copy of the
answer, then that change shows the mistake. A "slip" is a mistake that any exercise can have, such as a
missing `dim`. Read explain.py first.

    explain.py        try each kind of evidence in turn
    finding.py        the cause and the line that were found
    errors.py         classify an exception by its type and message
    stages.py         say how near to right a failure is
    side_effects.py   find the line that changes an argument
    signatures.py     recognize a known wrong answer by its results, which signatures/ stores as hashes
    one_mistake.py    find a mistake that explains every failure
    two_mistakes.py   find one mistake of several, with helpful_edits.py and data_flow.py
    repair_search.py  find an edit with which the checks pass
    edits/            the edits that are tried
    kinds.py          record the kinds of the answer's values, to choose the edits that fit
    program.py        the answer's source, from which copies are built
    trial_copy.py     run a copy, within a budget
    guards.py         keep a copy from crashing or freezing the notebook
"""
