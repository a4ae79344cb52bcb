#!/usr/bin/env bash
# with.sh NAME... [-- CMD...] finds or installs the named programs, then runs CMD with them.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

while [[ $# -gt 0 && $1 != -- ]]; do
  need "$1"
  shift
done
[[ $# -lt 2 ]] || exec "${@:2}"
