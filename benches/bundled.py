"""A long script for each bundled library, at two sizes."""

import subprocess
from pathlib import Path

from measure import CAPY, Command, growth, table

ROUNDS = 200
WRITE_FILES = {"fastapi", "github-actions", "page", "unity"}

# The start of each script, and the text of one round, in which `#` is its number.
SCRIPTS = {
    "compose": ("project fleet\nstore db postgres 18\n", """
        service api# example.com/api:#
          health /healthz port=8000
          needs db
          inherit TOKEN_#
          volume files# /data
    """),
    "fastapi": ('app fleet "Fleet"\nenum state open closed\n', """
        resource truck#s
          plate text min=2 max=9 unique
          load int min=0 default=# sort
          state state default=open filter
    """),
    "github-actions": ("workflow checks push=main pr\n", """
          job part# timeout=20
            setup node 22
            env PART=#
            run "npm test -- --shard=#"
    """),
    "kubernetes": ("namespace fleet ingress=nginx\nconfig common LOG_LEVEL=info\n", """
        app web# example.com/web:#
          port 3000
          host web#.example.com
          scale 2 6
          use common
    """),
    "openapi": ('api "Fleet" 1.0.0\n', """
        resource Truck#
          plate string min=2 filter
          seen datetime optional sort
    """),
    "page": ('page "Fleet" "Where the trucks are."\n', """
        section "Depot #"
          card "Trucks" "All # of them." /depots/#
          faq "Is it open?" "From six to six."
    """),
    "postgres": ("enum state open closed\ntable depots\n  name text\n", """
        table truck#s
          ref depots cascade
          plate text min=2 max=9 unique
          load int default=#
          state state default=open index
    """),
    "unity": ("game fleet\n", """
        behaviour truck#
          fuel float default=# min=0 public
          on update
            if fuel > 0
              move forward 8
              subtract fuel 1 per_second
    """),
}  # fmt: skip


def long_script(name: str, rounds: int) -> str:
    start, each = SCRIPTS[name]
    each = "".join(line[8:] for line in each.splitlines(keepends=True))
    return start + "".join(each.replace("#", str(number + 1)) for number in range(rounds))


def destination(name: str, folder: Path) -> Command:
    """A library that writes one text prints it."""
    return ["--out-dir", folder] if name in WRITE_FILES else []


def prepare(name: str, rounds: int, folder: Path) -> tuple[Command, int]:
    """The command, and the bytes that it reads and writes."""
    folder.mkdir()
    script = folder / f"long.{name}"
    script.write_text(long_script(name, rounds))
    command: Command = [CAPY, "run", script, *destination(name, folder / "out")]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    files = [path for path in folder.rglob("*") if path.is_file() and ".capy" not in path.parts]
    return command, len(printed) + sum(path.stat().st_size for path in files)


def report(work: Path) -> None:
    rows = []
    for name in SCRIPTS:
        jobs = [prepare(name, ROUNDS * scale, work / f"{name}x{scale}") for scale in (1, 10)]
        rows.append([f"`{name}`", *growth(*jobs)])
    heading = "Library | CPU time | A byte read or written | Ten times the job"
    table(f"Bundled libraries, {ROUNDS * 10:,} rounds", heading, rows)
