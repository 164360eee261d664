#!/bin/sh
# Installs permimp from the folder above this one. install.py does the work.
here=$(dirname "$0")
# Finder's PATH has neither python.org's folders nor Homebrew's.
PATH="$PATH:/Library/Frameworks/Python.framework/Versions/3.13/bin:/usr/local/bin:/opt/homebrew/bin"
# Never plain python3: on a Mac without Python it offers Apple's developer tools.
for python in python3.13 python3.12 python3.14 python3.11; do
  if "$python" "$here/install.py" suits 2>/dev/null; then
    exec "$python" "$here/install.py"
  fi
done
cat "$here/no-python.txt"
exit 2
