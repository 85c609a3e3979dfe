"""The `cellsteer` command. Each subcommand is one module that parses, calls and shows."""

import sys
from collections.abc import Sequence

from cellsteer.base.errors import InputError
from cellsteer.cli.encoding import print_anything


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, and exit: with 1 if runs failed, 2 after a mistake, and 130 after Ctrl-C."""
    print_anything()
    try:
        # Imported here, so that Ctrl-C is quiet while Typer loads, too.
        from cellsteer.cli.commands import commands

        commands()(arguments, prog_name="cellsteer")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("error: the memory ran out; ask for a smaller job", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
