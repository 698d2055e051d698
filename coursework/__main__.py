"""python -m coursework: write the students' notebooks, or grade what they hand in."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path

from .grade import grade
from .sandbox import Sandbox
from .sets import ROOT, names, write_assignments, write_samples


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def parser() -> ArgumentParser:
    top = ArgumentParser("python -m coursework", description=__doc__.partition(": ")[2])
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("assignments", help="write the students' notebooks")
    add = commands.add_parser("samples", help="write submissions to try").add_argument
    add("set", type=str.lower, choices=names())
    add("folder", type=Path)
    add = commands.add_parser("grade", help="grade submitted notebooks").add_argument
    add("set", type=str.lower, choices=names())
    add("submissions", type=Path, help="a folder of notebooks, or a zip file of them")
    add("--out", type=Path, help="the folder for the results (default: grades/SET)")
    add("--again", action="store_true", help="run unchanged files again too")
    add("--jobs", type=positive, help="notebooks run at once (default: by the cores)")
    add(
        "--seconds",
        type=positive,
        default=Sandbox.seconds,
        help="the limit for a cell (default: %(default)s); a call of a function gets a "
        "third of it, and a notebook ten times as much",
    )
    add(
        "--megabytes",
        type=positive,
        default=Sandbox.megabytes,
        help="the limit on a notebook's memory (default: %(default)s)",
    )
    add("--no-pages", action="store_true", help="write no feedback or marking pages")
    add(
        "--unconfined",
        action="store_true",
        help="run students' code without bubblewrap, with all your rights",
    )
    return top


def main(arguments: list[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    if options.command == "assignments":
        print(*write_assignments(ROOT / "assignments"), sep="\n")
        return
    if options.command == "samples":
        write_samples(options.set, options.folder)
        return
    out = options.out or ROOT / "grades" / options.set
    grade(
        options.set,
        options.submissions.expanduser(),
        out,
        Sandbox(options.seconds, options.megabytes, not options.unconfined),
        jobs=options.jobs,
        again=options.again,
        pages=not options.no_pages,
        say=partial(print, flush=True),
    )
    print(f"\nThe marks are in {out / 'gradebook.csv'}.")
    if not options.no_pages:
        print(
            f"Read the written answers in {out / 'marking.html'}, type their marks into"
        )
        print(f"the gradebook, and run this again. Then hand back {out / 'feedback'}.")


if __name__ == "__main__":
    try:
        main()
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to go on from here.")
