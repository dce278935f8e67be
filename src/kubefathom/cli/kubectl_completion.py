"""`kubectl_complete-fathom`, which kubectl runs to complete `kubectl fathom`."""

import sys

from click.shell_completion import ShellComplete

from kubefathom.cli.main import root

# Cobra's directives.
_COMPLETE_FILES, _NO_FILES = 0, 4


def main() -> None:
    *words, typed = sys.argv[1:] or [""]
    items = ShellComplete(root, {}, "kubefathom", "").get_completions(words, typed)
    for item in items:
        if item.type == "plain":
            print(f"{item.value}\t{item.help}" if item.help else item.value)
    print(f":{_COMPLETE_FILES if any(item.type != 'plain' for item in items) else _NO_FILES}")
