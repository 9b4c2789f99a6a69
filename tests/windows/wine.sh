#!/bin/bash
# Run a Windows program under the Wine that set_up.sh made in $WINE_DIR, with no network.
# The program starts in Z:\course, which is the current folder, read-only. Z:\wine is $WINE_DIR.
set -euo pipefail
models=${HF_HUB_CACHE:-${HF_HOME:-$HOME/.cache/huggingface}/hub}
variables=(
    HOME=/wine/home XDG_RUNTIME_DIR=/tmp LANG=C.UTF-8 WINEDEBUG=-all
    'WINEPATH=Z:\wine\python;Z:\wine\python\Library\bin'
    # Use Microsoft's C library, and open no window for a crash or to install Mono and Gecko.
    'WINEDLLOVERRIDES=ucrtbase=n,b;winedbg.exe=d;mscoree=;mshtml='
    PIP_NO_INDEX=1 'PIP_FIND_LINKS=Z:\wine\wheels' PIP_COMPILE=0
    HF_HUB_OFFLINE=1 'HF_HUB_CACHE=Z:\models' OMP_NUM_THREADS=1
    'PYTHONPYCACHEPREFIX=Z:\wine\bytecode'
)
# Wine's server saves the registry only if it is ended in good order.
run='/usr/lib/wine/wine64 "$@"; status=$?; /usr/lib/wine/wineserver -k; /usr/lib/wine/wineserver -w; exit $status'
# Windows' Python needs pipes as its standard streams here. It cannot use a Linux file.
true | bwrap --bind "$WINE_DIR/debian" / --dev /dev --proc /proc --tmpfs /tmp --bind "$WINE_DIR" /wine \
    --ro-bind "$PWD" /course --ro-bind-try "$models" /models --chdir /course \
    --unshare-net --unshare-pid --die-with-parent \
    /usr/bin/env -i "${variables[@]}" /bin/sh -c "$run" sh "$@" 2> >(cat >&2) | cat
