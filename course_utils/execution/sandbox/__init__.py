"""Start, limit and contain worker processes: one kind runs a student's code, and the other runs hidden tests.

This package does not choose what to run. Read `runner.py` first, or `launch.py` for containment.

In the grader's process:
    runner            runs a notebook's steps and tests, and replaces a worker that hangs or crashes
    session           sends requests to one worker, and enforces its limits
    budget            divides a host's total time among the steps
    launch            chooses the method of containment
    processes         starts and ends worker processes
    mounts            lists the paths that a worker may read
    other_user        reserves a user id for a worker
    setup_help        says how to enable containment on this system
    pipe_sharing      connects the two kinds of worker
In a worker:
    worker            is the main loop
    notebook_process  runs a student's code
    test_process      runs hidden tests
    shell             adapts IPython for running cells
    errors            turns an exception into a reply
Before a worker's main loop starts, on Linux:
    fork_server       forks workers from a process that has imported torch
    in_bubblewrap     starts a worker under bubblewrap instead
    namespaces        hides the network, other processes and most files
    privileges        drops privileges, and applies the next two
    landlock          restricts files where there are no namespaces
    seccomp           filters system calls
    linux             calls the C library for those four
    verification      checks that the containment holds
"""
