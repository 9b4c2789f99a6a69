"""Let a hidden test in one process call a student's answer in another, as if both were in one.

Plain data is copied. Any other object stays in its process, and the other process gets a stand-in for it.
The test's process trusts nothing that it receives, and never loads a pickle. This package starts no process
and sets no limit: `sandbox` does. Read `connection.py` first, and then `test_end.py`.

connection    sends requests and replies, which nest when an answer calls a test's function
test_end      is the test's end of a connection, and restricts what an answer may ask of it
answer_end    is the notebook's end, and watches the answer for banned calls
in_a_thread   runs both ends in one process, for the instructor's own answers in `course audit`
channel       reads and writes messages
codec         turns values into messages and back
registry      remembers the values that both ends know
values        copies immutable values, such as tuples and numpy's numbers
containers    copies mutable values, such as lists and tensors
modules       copies torch's modules, as a tree of layers and parameters
exceptions    copies errors, as a type and a message
stand_ins     represents any other object, such as a function or a generator
gradients     continues autograd in the other process
randomness    passes the test's random seeds on to the answer
"""
