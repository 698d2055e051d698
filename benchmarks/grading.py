"""Time the grader beside plain `nbgrader autograde`, in one run, and print the ratio.

Usage: python benchmarks/grading.py [SET [SUBMISSIONS]], by default set3 and 60.
Both start from nothing and stop before the feedback. Their marks must agree.
"""

from __future__ import annotations

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import nbformat

from coursework.sets import ProblemSet


def timed(folder: Path, *arguments: str) -> float:
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command, start = [sys.executable, "-m", *arguments], perf_counter()
    environment = os.environ | {"PATH": programs}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return perf_counter() - start


def column(path: Path, name: str) -> list[float]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return sorted(float(row[name]) for row in csv.DictReader(file))


def main(name: str = "set3", count: str = "60") -> None:
    problems = ProblemSet(name)
    # A class in which some have finished, and some have not.
    notebooks = [problems.solved(upto) for upto in (None, None, None, 5, 3, 0)]
    with TemporaryDirectory() as temporary:
        course = Path(temporary)
        shutil.copytree(problems.path.parent, course / "source" / name)
        for i in range(int(count)):
            folder = course / "submitted" / f"student{i}" / name
            folder.mkdir(parents=True)
            nbformat.write(notebooks[i % len(notebooks)], folder / problems.path.name)

        ours = ("coursework", "grade", name, "submitted", "--out", "ours")
        fast = timed(course, *ours, "--no-pages")
        pages = timed(course, *ours)
        timed(course, "nbgrader", "generate_assignment", name)
        stock = timed(course, "nbgrader", "autograde", name)
        timed(course, "nbgrader", "export")
        marks = column(course / "ours" / "gradebook.csv", "total")
        if marks != column(course / "grades.csv", "score"):
            sys.exit("The two graders gave different marks.")

    print(
        "| job | confined, s | nbgrader autograde, s | ratio | again, with the pages, s |"
    )
    print("| --- | --- | --- | --- | --- |")
    print(
        f"| {count} × {name} | {fast:.0f} | {stock:.0f} | {stock / fast:.1f}× | {pages:.0f} |"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
