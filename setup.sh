#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image from the zip that `mlegrade build` makes.
set -euo pipefail
root=$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd)
umask 022

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-venv
fi
python3 -c 'import sys; sys.version_info >= (3, 10) or sys.exit("mlegrade needs Python 3.10 or newer")'

mkdir -p "$root/tmp"
export TMPDIR="$root/tmp"
python3 -m venv "$root/venv"
"$root/venv/bin/python" -I -m pip install --no-cache-dir --only-binary :all: -r "$root/source/requirements.txt"

# Every submission starts from a fresh container, so compile now. A fault in the checks stops the build.
cd "$root/source/grader"
"$root/venv/bin/python" -I -m compileall -q mlegrade ../reference
"$root/venv/bin/python" -E -m mlegrade.gradescope prepare "$root"
chmod go= "$root/source"
