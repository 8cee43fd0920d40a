# ruff checks all Python, and mypy all that is not a test.
source "$(dirname "$0")/../lib.sh"
source .ci/tools.sh

need_python_tools
"$PYTHON_TOOLS/ruff" check --no-cache .
# One at a time, since scripts in different folders may share a name.
"$PYTHON_TOOLS/ruff" check --no-cache --show-files . | grep -E '\.pyi?$' | grep -v "^$PWD/.*/tests/" |
  xargs --delimiter='\n' --max-args=1 "$PYTHON_TOOLS/mypy" --no-error-summary
