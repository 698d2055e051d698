"""Start a kernel for a stranger's code, confined by bubblewrap and watched."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import monotonic
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

import lsqlib

from .sets import ROOT

MB = 2**20
MOST_PROCESSES = 16
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
# Without the debugger, which nobody can attach, a kernel starts a third sooner.
KERNEL = (
    "import sys; sys.modules['debugpy'] = None; "
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)
REFUSAL = """\
Submitted code cannot be confined here, so none was run: {cause}

- On Linux, install bubblewrap (apt install bubblewrap), and allow user namespaces.
- On Windows, grade inside WSL 2. On macOS, use a Linux container or virtual machine.
- On a machine or container that holds nothing you would mind losing or showing, add
  --unconfined. Students' code can then read the solutions and change the marks.

The teaching guide has the details."""


@dataclass(frozen=True)
class Sandbox:
    """The limits on one submission. `private` paths stay hidden wherever they are."""

    seconds: int = 30
    megabytes: int = 2048
    confined: bool = True
    private: tuple[Path, ...] = ()
    stop: Event = field(default_factory=Event, init=False)  # set it to kill all

    def require(self) -> None:
        """Raise a ValueError that says how to proceed, unless confinement works."""
        if not self.confined:
            return
        for program in "bwrap", "prlimit":
            if not shutil.which(program):
                raise ValueError(REFUSAL.format(cause=f"{program} was not found."))
        with TemporaryDirectory() as folder:
            command = self.python(Path(folder), "-c", "import lsqlib, zmq")
            trial = subprocess.run(command, capture_output=True, text=True)
        if trial.returncode:
            raise ValueError(REFUSAL.format(cause=trial.stderr.strip()))

    def python(self, folder: Path, *arguments: str) -> list[str]:
        """Return a command that runs Python, and can write to no real place but `folder`."""
        home = "/tmp/home" if self.confined else str(folder / "home")
        variables = [
            f"HOME={home}",
            f"PATH={Path(sys.executable).parent}:/usr/bin:/bin",
            f"PYTHONPATH={Path(lsqlib.__file__).parent.parent}",
            "LANG=C.UTF-8",
            "MALLOC_ARENA_MAX=2",  # each thread's arena counts against the memory limit
            "MPL_IGNORE_SYSTEM_FONTS=1",  # or each first plot would catalogue them all
            "OPENBLAS_NUM_THREADS=1",
            "PIP_NO_INDEX=1",  # so that %pip fails at once
        ]
        command = ["/usr/bin/env", "-i", *variables, sys.executable, *arguments]
        if not self.confined:
            return command
        isolation = f"""
            --unshare-all --die-with-parent --new-session --cap-drop ALL
            --hostname grader --proc /proc --remount-ro /proc
            --dev /dev --size {16 * MB} --tmpfs /dev/shm --remount-ro /dev
            --size {128 * MB} --tmpfs /tmp --dir {home} --chdir {home}"""
        limits = f"""
            --remount-ro / /usr/bin/prlimit --as={self.megabytes * MB}
            --fsize={64 * MB} --core=0 --nofile=256 --nproc=128"""
        # bwrap's own variables would show in /proc, so it starts with none.
        bwrap = ["/usr/bin/env", "-i", shutil.which("bwrap") or "bwrap"]
        mounts = [*self._mounts(), "--bind", str(folder), str(folder)]
        return [*bwrap, *isolation.split(), *mounts, *limits.split(), *command]

    def _mounts(self) -> list[str]:
        """Show the system, Python and lsqlib, and cover any private place inside them."""
        package = os.path.dirname(lsqlib.__file__)
        shown = {Path(p) for p in (*SYSTEM, sys.base_prefix, sys.prefix, package)}
        shown |= {path.resolve() for path in shown}
        private = {
            p.resolve() for p in (ROOT, Path.home(), *self.private) if p.exists()
        }
        if both := private & shown:
            cause = (
                f"{min(both)} is private, yet Python needs it. Use the one in .venv."
            )
            raise ValueError(REFUSAL.format(cause=cause))
        mounts, covered = list[str](), list[str]()
        for path in sorted(shown | private, key=lambda path: (len(path.parts), path)):
            if path in shown:
                mounts += ["--ro-bind-try", str(path), str(path)]
            elif path.is_file() and shown.intersection(path.parents):
                mounts += ["--ro-bind", os.devnull, str(path)]
            elif shown.intersection(path.parents):
                mounts += ["--tmpfs", str(path)]
                covered += ["--remount-ro", str(path)]
        return mounts + covered

    @contextmanager
    def kernel(self) -> Iterator[Kernel]:
        with TemporaryDirectory(prefix="kernel-", ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            (folder / "home").mkdir()
            kernel = Kernel(self, folder)
            watcher = Thread(target=kernel.watch, daemon=True)
            watcher.start()
            try:
                yield kernel
            finally:
                kernel.finished.set()
                watcher.join()
                kernel.kill("was finished")


class Kernel(AsyncKernelManager):
    """A kernel manager that talks through files, because there is no network.

    It kills the kernel at `deadline`, or when its processes together pass a limit that
    prlimit sets only for each one. `fate` then says which.
    """

    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        super().__init__(
            transport="ipc",
            ip=str(folder / "ipc"),
            connection_file=str(folder / "kernel.json"),
        )
        self.sandbox, self.folder, self.finished = sandbox, folder, Event()
        self.deadline, self.fate = float("inf"), ""

    @property
    def kernel_spec(self) -> KernelSpec:
        argv = self.sandbox.python(
            self.folder, "-c", KERNEL, "-f", self.connection_file
        )
        return KernelSpec(argv=argv, language="python", interrupt_mode="message")

    def start_kernel(self, **options: Any) -> Any:
        options |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return super().start_kernel(**options, cwd=str(self.folder / "home"))

    def kill(self, fate: str) -> None:
        self.fate = self.fate or fate
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()

    def watch(self) -> None:
        while not self.finished.wait(0.25):
            with suppress(psutil.Error, OSError):  # a process or a file has just gone
                if self.sandbox.stop.is_set() or monotonic() > self.deadline:
                    self.kill("ran past its time and would not stop")
                elif len(processes := self._processes()) > MOST_PROCESSES:
                    self.kill("started too many processes")
                elif (
                    sum(p.memory_info().rss for p in processes)
                    > self.sandbox.megabytes * MB
                ):
                    self.kill(f"used more than {self.sandbox.megabytes} MB of memory")
                elif (
                    sum(p.lstat().st_size + 4096 for p in self.folder.rglob("*"))
                    > 128 * MB
                ):
                    self.kill("wrote too much to the disk")

    def _processes(self) -> list[psutil.Process]:
        process = getattr(self.provisioner, "process", None)
        if process and process.returncode is None:  # otherwise its id may be another's
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                return [parent, *parent.children(recursive=True)]
        return []
