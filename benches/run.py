#!/usr/bin/env python3
"""Builds Capy and its rivals, checks that their outputs are equal, runs them in turn and prints Markdown tables.

usage: benches/run.py [--seed N] [--statements N] [SECTION...]
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bundled
import features
import projects
import serving
import workloads
from measure import CAPY, RIVALS, ROOT, Command, in_turn, table

NAMES = ["flat", "nested", "stateful", "wide"]


def capy_run(folder: Path) -> Command:
    return [CAPY, "run", folder / "lib.capy", folder / "script.capy"]


def against_minijinja(work: Path, statements: int, seed: int) -> None:
    for scale in (1, 10):
        make = [sys.executable, workloads.__file__, str(work / f"x{scale}"), str(statements * scale), str(seed)]
        subprocess.run(make, check=True)
    rows = []
    for name in NAMES:
        folder, tenfold = work / "x1" / name, work / "x10" / name
        rivals: list[Command] = [
            [RIVALS / rival, folder / "template.j2", folder / "data.json"] for rival in ("jinja", "jinja-mimalloc")
        ]
        commands = [capy_run(folder), *rivals, capy_run(tenfold)]
        for command in commands:
            expected = (Path(command[-1]).parent / "expected.txt").read_bytes()
            assert subprocess.run(command, capture_output=True, check=True).stdout == expected, command
        capy, jinja, with_mimalloc, large = in_turn(commands, 15)
        rows.append([
            f"`{name}`",
            f"{capy.time:.0f} ms, {capy.memory:.0f} MiB",
            f"{with_mimalloc.time:.0f} ms, {with_mimalloc.memory:.0f} MiB",
            f"**{with_mimalloc.over(capy):.1f}x**",
            f"{jinja.over(capy):.1f}x",
            f"{large.over(capy):.1f}x, {large.memory / capy.memory:.1f}x",
        ])  # fmt: skip
    heading = "Workload | Capy | MiniJinja | Faster | Faster without its mimalloc | Ten times the job"
    table(f"Against MiniJinja, {statements:,} statements", heading, rows)


def in_process(folder: Path, library: str, script: str = "") -> list[float]:
    """Milliseconds of pest's bare parse, of loading and of running, through the Rust API."""
    (folder / "api.capy").write_text(library)
    (folder / "api.script").write_text(script)
    printed = subprocess.check_output([RIVALS / "api", folder / "api.capy", folder / "api.script"])
    return [float(seconds) * 1000 for seconds in printed.split()]


def engine(work: Path, statements: int, seed: int) -> None:
    rng = random.Random(seed)

    def dispatching(functions: int) -> float:
        load = workloads.wide(rng, statements, functions)
        return in_process(work, load.library, load.script)[2]

    few, many = dispatching(30), dispatching(3000)
    parse, load, _ = in_process(work, "".join(map(features.numbered, range(2000 // 7))))
    ping, run = serving.ping_and_run()
    one, two = (max(serving.calls_per_second(cores) for _ in range(3)) for cores in (1, 2))
    web_one, web_two = (max(serving.http_calls_per_second(cores) for _ in range(3)) for cores in (1, 2))
    rows = [
        ["3,000 functions against 30, loading aside", f"{many:.1f} and {few:.1f} ms", f"{many / few:.2f}x"],
        ["Loading 2,000 lines against pest's bare parse", f"{load:.2f} and {parse:.2f} ms", f"{load / parse:.2f}x"],
        ["`capy_run` of 50 statements against `ping`", f"{run:.0f} and {ping:.0f} µs", f"{run / ping:.2f}x"],
        ["Pipelined calls on two cores against one", f"{two:.0f} and {one:.0f} a second", f"{two / one:.2f}x"],
        ["The same over HTTP", f"{web_two:.0f} and {web_one:.0f} a second", f"{web_two / web_one:.2f}x"],
    ]
    table("Engine and server", "Measure | Figures | Ratio", rows)


def start_up(work: Path, _statements: int, _seed: int) -> None:
    nothing = work / "nothing.capy"
    nothing.touch()
    jobs = [("none, with an empty library", nothing, str(nothing))]
    for library in sorted((ROOT / "libraries").glob("*/lib.capy")):
        name = library.parent.name
        examples = [
            path for path in library.parent.glob(f"examples/*.{name}") if path.with_suffix(".expected").exists()
        ]
        example = max(examples, key=lambda path: path.stat().st_size)
        jobs.append((f"`{example.name}`", example, name))
    rows = []
    for title, example, argument in jobs:
        command: Command = [CAPY, "run", argument, example, *bundled.destination(str(argument), work / example.name)]
        subprocess.run(command, check=True, capture_output=True)
        capy, empty = in_turn([command, [RIVALS / "empty"]], 101)
        rows.append([title, f"{capy.time:.2f} ms", f"{empty.time:.2f} ms", f"{capy.over(empty):.1f}x"])
    heading = "Example | `capy run` | Empty Rust program | Ratio"
    table("Whole process", heading, rows)


SECTIONS: dict[str, Callable[[Path, int, int], None]] = {
    "minijinja": against_minijinja,
    "engine": engine,
    "start": start_up,
    "features": lambda work, _statements, _seed: features.report(work),
    "bundled": lambda work, _statements, _seed: bundled.report(work),
    "projects": lambda work, _statements, _seed: projects.report(work),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--statements", type=int, default=200_000)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    options = parser.parse_args()
    build = ["cargo", "build", "--release", "--quiet"]
    subprocess.run([*build, "--bin", "capy"], cwd=ROOT, check=True)
    subprocess.run([*build, "--target-dir", str(RIVALS.parent)], cwd=ROOT / "benches", check=True)
    with tempfile.TemporaryDirectory() as work:
        for section in options.sections or SECTIONS:
            SECTIONS[section](Path(work), options.statements, options.seed)


if __name__ == "__main__":
    main()
