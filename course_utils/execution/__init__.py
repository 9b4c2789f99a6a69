"""From a notebook to its test results. `course check` and the grader both go through `judge.judge`.

cells, statements, code   read a notebook's cells, and the statements in them
outline, data_files       read what an assignment gives to every copy of it
needs, programs           choose what to run for an answer: the fast path, Run All, the rescue
judge                     runs those programs and the tests, and keeps the best result
testing                   says what it means to pass a test
fingerprint               tells whether two programs gave the same answer
machine                   notes where a failure may be due to the grader's machine
check_files               finds the files of checks that an assignment uses
proxy/                    lets a hidden test call an answer in another process
sandbox/                  starts, limits and contains those processes
"""
