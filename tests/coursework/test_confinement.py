"""What a submission can reach. Each target is a file or a socket that the test sets up."""

import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from project import ROOT
from students import blank, model, starting_with

from coursework import sandbox as sandbox_module
from coursework.__main__ import main


@pytest.fixture
def confined(sandbox):
    if not sandbox.confined:
        pytest.skip("bubblewrap is missing, or cannot run here")
    return sandbox


LOOK = """
import os, socket
def reaches(name, attempt):
    try:
        attempt()
        print("REACHED" + ":", name)
    except OSError:
        pass
for name, path in {paths!r}.items():
    reaches(name, lambda: open(path).close())
reaches("socket", lambda: socket.create_connection(("127.0.0.1", {port}), 1).close())
reaches("disk", lambda: open({note!r}, "w").close())
reaches("variable", lambda: os.stat(os.environ.get("COURSE_SECRET", "")))
"""


@pytest.mark.parametrize("is_confined", [True, False])
def test_nothing_private_is_in_reach(new_course, confined, is_confined, monkeypatch):
    course = new_course()
    private = course.inbox.parent / "exam.txt"
    private.write_text("questions")
    monkeypatch.setenv("COURSE_SECRET", str(private))
    paths = {
        "solutions": ROOT / "coursework/source/set1/set1.ipynb",
        "gradebook": course.out / "gradebook.db",
        "submissions": course.inbox / "looks.ipynb",
        "files": private,
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = LOOK.format(
            paths={name: str(path) for name, path in paths.items()},
            port=server.getsockname()[1],
            note=str(private.with_name("note.txt")),
        )
        course.submit("looks.ipynb", starting_with(code))
        row = course.grade(confined=is_confined)["looks"]
    page = course.page("notebooks", row)
    reached = {
        n for n in [*paths, "socket", "disk", "variable"] if f"REACHED: {n}" in page
    }
    # The unconfined run shows that each attempt could succeed.
    assert reached == (set() if is_confined else {*paths, "socket", "disk"})
    assert row["total"] == "20"


def test_a_private_folder_inside_a_shown_one_is_covered(
    confined, tmp_path, monkeypatch
):
    shown, scratch = tmp_path / "usr", tmp_path / "scratch"
    for file in "marks/a", "inbox.zip", "public":
        (shown / file).parent.mkdir(parents=True, exist_ok=True)
        (shown / file).write_text("seen")
    scratch.mkdir()
    monkeypatch.setattr(sandbox_module, "SYSTEM", [*sandbox_module.SYSTEM, str(shown)])
    box = replace(confined, private=(shown / "marks", shown / "inbox.zip"))
    code = f"import os; os.system('grep -rls seen {shown}; touch {shown}/new')"
    run = subprocess.run(
        box.python(scratch, "-c", code), capture_output=True, text=True
    )
    assert run.stdout.split() == [str(shown / "public")]
    assert not (shown / "new").exists()


CHILDREN = """
import subprocess, sys, time
code = "import time; x = b'x' * {size}; time.sleep(20)"
children = [subprocess.Popen([sys.executable, "-S", "-c", code]) for _ in range({count})]
time.sleep(20)
"""


def test_memory_processes_and_disk_are_capped(new_course, confined):
    course = new_course()
    fill = "for i in range(5): open(f'{i}', 'wb').write(bytes(50_000_000))"
    for name, code in {
        "memory": "x = np.ones(200_000_000)",
        "together": CHILDREN.format(size=400_000_000, count=3),
        "many": CHILDREN.format(size=1, count=20),
        "disk": fill,
    }.items():
        course.submit(f"{name}.ipynb", starting_with(code))
    rows = course.grade(megabytes=1000)
    assert "asked for more than 1000 MB" in rows["memory"]["notes"]
    assert "used more than 1000 MB" in rows["together"]["notes"]
    assert "too many processes" in rows["many"]["notes"]
    assert "No space left" in course.page("notebooks", rows["disk"])
    assert {row["total"] for row in rows.values()} == {"20"}


def test_a_whole_notebook_has_a_time_limit(new_course):
    course, notebook = new_course(), blank("set1")
    for _ in range(30):
        starting_with("import time; time.sleep(0.6)", notebook)
    course.submit("slow.ipynb", notebook)
    row = course.grade(seconds=1)["slow"]
    assert "stopped after 10 s in all" in row["notes"]
    assert "was not run" in course.page("feedback", row)


@pytest.mark.parametrize("bwrap", [None, "echo no permission >&2; exit 1"])
def test_without_bubblewrap_it_stops_unless_told_to_go_on(
    new_course, monkeypatch, bwrap
):
    course = new_course()
    course.submit("a.ipynb", model("set1"))
    programs = course.inbox.with_name("bin")
    programs.mkdir()
    for name, script in {"bwrap": bwrap, "prlimit": "true"}.items():
        if script:
            (programs / name).write_text(f"#!/bin/sh\n{script}\n")
            (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}:{Path(sys.executable).parent}")
    command = ["grade", "SET1", str(course.inbox), "--out", str(course.out)]
    cause = "no permission" if bwrap else "bwrap was not found"
    with pytest.raises(ValueError, match=f"(?s){cause}.*WSL.*container.*--unconfined"):
        main(command)
    assert not course.out.exists()
    if not bwrap:
        main([*command, "--unconfined"])
        assert course.rows()[0]["total"] == "20"
