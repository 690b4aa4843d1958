#!/bin/sh
# Installs the programs that some tests need, where that takes no password. Otherwise names what is left out.
PATH=$PATH:/usr/sbin
missing=
command -v mariadbd >/dev/null || missing="$missing mariadb-server"
command -v nginx >/dev/null || missing="$missing nginx-light"
.venv/bin/python -c 'from seoaudit.browser.find import *; exit(not find_browser(None))' || missing="$missing chromium chromium-headless-shell"
[ -n "$missing" ] || exit 0

if command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root=env || as_root="sudo -n env"
    if $as_root true 2>/dev/null; then
        echo "Installing$missing"
        $as_root apt-get update -qq
        $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null && exit 0
    fi
fi
echo "Not installed:$missing. The tests that need them are skipped."
echo "To run those too: sudo apt-get install$missing, or the same programs from your system's packages."
