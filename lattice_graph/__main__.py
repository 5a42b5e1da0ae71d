"""Where the command starts. It listens for Ctrl-C before it imports anything slow."""

import sys

from lattice_graph.runtime.interrupts import run_interruptibly


def main() -> None:
    resume = " Run the same command to go on." * (sys.argv[1:2] == ["build"])
    run_interruptibly(_command, f"Interrupted. Nothing was damaged.{resume}")


def _command() -> None:
    from lattice_graph.cli.main import main

    main()


if __name__ == "__main__":
    main()
