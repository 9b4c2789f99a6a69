"""The proxy through which a hidden test, in one process, calls a student's answer in another.

The test's process trusts nothing that it receives. It gets plain data and stand-ins, and never a pickle.

| module        | job                                                                                 |
|---------------|-------------------------------------------------------------------------------------|
| `channel`     | reads and writes messages: a line of JSON, then the bytes that it announces         |
| `values`      | the immutable values that cross as copies, such as tuples and numpy's numbers       |
| `containers`  | the mutable values that cross as copies, such as lists and tensors                  |
| `modules`     | torch's modules, which cross as a tree of layers and parameters                     |
| `stand_ins`   | what takes the place of any other object, such as a function or a generator         |
| `exceptions`  | errors, which cross as a type and a message                                         |
| `gradients`   | lets autograd continue in the other process                                         |
| `codec`       | turns values into messages, and keeps both copies of a mutable value equal          |
| `connection`  | requests and replies, which nest when an answer calls a test's function             |
| `randomness`  | lets a seed that the test sets hold in the answer                                   |
| `test_end`    | the test's end of a connection, with the limits on what an answer may ask of it     |
| `answer_end`  | the notebook's end, which watches the answer for calls that its statement rules out |
| `in_a_thread` | both ends in one process, for the instructor's own answers in `course audit`        |
"""
