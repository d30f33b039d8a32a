#!/usr/bin/env python3
"""Times the Python and JavaScript packages beside the template engines that their users have.

usage: compare.py FOLDER

FOLDER holds the wheel and the npm archive. Both are installed there, with their rivals.
"""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZES = [20, 2_000, 200_000]


def main(folder: Path) -> None:
    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, check=True)

    for size in SIZES:
        run(sys.executable, HERE.parent / "workloads.py", f"workloads/{size}", str(size))
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", "--force-reinstall", *folder.glob("*.whl"), "jinja2", "minijinja")
    run("npm", "install", "--silent", "--prefix", ".", *folder.glob("*.tgz"), "nunjucks", "minijinja-js")
    shutil.copy(HERE / "calls.mjs", folder)
    run("venv/bin/python", HERE / "calls.py", *(f"workloads/{size}" for size in SIZES))
    run("node", "calls.mjs", *(f"workloads/{size}" for size in SIZES))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
