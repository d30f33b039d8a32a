"""The commands that work on a whole project, each at two sizes."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from bundled import long_script
from features import numbered
from measure import CAPY, Command, in_turn, table


def manifests(apps: int) -> str:
    return subprocess.check_output([CAPY, "run", "kubernetes", "-"], input=long_script("kubernetes", apps), text=True)


def importing(count: int, folder: Path) -> Command:
    (folder / "fleet.yaml").write_text(manifests(count))
    return [CAPY, "import", "kubernetes", folder / "fleet.yaml"]


def learning(count: int, folder: Path) -> Command:
    deployments = [document for document in manifests(count).split("---\n") if "\nkind: Deployment" in document]
    for number, deployment in enumerate(deployments):
        (folder / f"{number}.yaml").write_text(deployment)
    # `learn` replaces no file, so each run needs a folder of its own.
    return ["sh", "-c", 'exec "$0" learn "$1"/*.yaml --out-dir "$1/$$/house"', CAPY, folder]


def grammar(count: int, folder: Path) -> Command:
    (folder / "lib.capy").write_text("".join(map(numbered, range(count))))
    return [CAPY, "grammar", folder / "lib.capy", "--format", "gbnf"]


def building(count: int, folder: Path) -> Command:
    for number in range(count):
        (folder / f"{number}.kubernetes").write_text(f"app web{number} example.com/web:{number}\n  port 3000\n")
        subprocess.run([CAPY, "run", f"{number}.kubernetes", "-o", f"{number}.yaml", "--track"], cwd=folder, check=True)
    return ["sh", "-c", 'cd "$1" && exec "$0" build', CAPY, folder]


JOBS: dict[str, Callable[[int, Path], Command]] = {
    "`import` of 500 apps": importing,
    "`learn` from 500 Deployments": learning,
    "`grammar` of 500 functions": grammar,
    "`build` of 500 scripts, with nothing changed": building,
}


def report(work: Path) -> None:
    rows = []
    for title, prepare in JOBS.items():
        commands = []
        for count in (50, 500):
            folder = work / f"{prepare.__name__}{count}"
            folder.mkdir()
            commands.append(prepare(count, folder))
            subprocess.run(commands[-1], check=True, capture_output=True)
        less, more = in_turn(commands, 5)
        rows.append([title, f"{more.time:.0f} ms", f"{more.over(less):.1f}x"])
    table("Projects", "Job | CPU time | Ten times the job", rows)
