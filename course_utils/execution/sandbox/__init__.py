"""The worker processes: one kind runs a student's code, and the other runs hidden tests.

In the grader:  `runner` loads programs and asks for tests, `session` talks to one worker within its limits,
                `budget` shares out a host's time, and `lending` connects the two kinds of worker.
In a worker:    `worker` is the main loop of `notebook_process` and `test_process`. `shell` is its IPython,
                and `errors` words its failures.
Containment:    `launch` picks a method, and `server` forks the workers. `mounts` lists what they may read.
                `namespaces`, `in_bubblewrap`, `other_user`, `privileges`, `landlock` and `seccomp`
                restrict them.
                `trial` checks that this holds, and `setup_help` says what to do where it does not.
"""
