#!/usr/bin/env bash
# Let only root read the tests and the results. Students' code runs as another user.
set -eu
root=$1

chmod u=rwx,go=rx "$root"
# submission_metadata.json holds earlier results. An image may keep the zip that it was built from.
for path in "$root"/{source,results,submission,submission_metadata.json} "$root/../tmp/autograder.zip"; do
  if [ -e "$path" ]; then
    chown 0:0 "$path"
    chmod go= "$path"
  fi
done
