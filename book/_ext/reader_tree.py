"""Export what a reader may have. Usage: python reader_tree.py FOLDER

Binder and nbgitpuller clone a whole repository, so they are given this tree, which has
neither the coursework's sources nor the history that holds them.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

from repository import address, stamp

# A list of what goes in, so that an instructor's own folders stay out.
PUBLIC = """.ci .github .gitignore LICENSE LICENSE-TEXT Makefile README.md _config.yml
_toc.yml assignments benchmarks book docs lsqlib pyproject.toml requirements.txt
runtime.txt tests :!tests/coursework :!benchmarks/grading.py"""
MANIFEST = ".reader-tree"


def export(checkout: Path, folder: Path) -> None:
    """Write the tree into an empty folder, or over an earlier export and its git history."""
    command = ["git", "ls-files", "-z", "--", *PUBLIC.split()]
    listing = subprocess.run(
        command, cwd=checkout, capture_output=True, encoding="utf-8"
    )
    files = [name for name in listing.stdout.split("\0") if (checkout / name).is_file()]
    if not files:
        raise ValueError(
            f"{checkout} must be a git clone, whose tracked files are used."
        )
    if folder.resolve() == checkout.resolve():
        raise ValueError(
            "Export to another folder than the one that is being exported."
        )
    manifest, url = folder / MANIFEST, address(checkout)
    if manifest.exists():
        for name in set(manifest.read_text(encoding="utf-8").splitlines()) - set(files):
            (folder / name).unlink(missing_ok=True)
    elif any(path.name != ".git" for path in folder.glob("*")):
        raise ValueError(
            f"{folder} is neither empty nor an earlier export. Name another."
        )
    folder.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(files) + "\n", encoding="utf-8")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / name, folder / name)
        if name.endswith(".ipynb"):
            stamp(checkout / name, folder / name, url)
    print(f"Wrote {len(files)} files to {folder}.")
    action = f"get it from {url}" if url else "ask for the repository's address"
    print(f"Where lsqlib is missing, its notebooks {action}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        export(Path(__file__).resolve().parents[2], Path(sys.argv[1]).expanduser())
    except ValueError as error:
        sys.exit(str(error))
