#!/usr/bin/env python3
"""Times one run of each bundled library through each interface, on a short script and a long one.

usage: interfaces.py FOLDER

`run.py` must have built the programs, and `packages/compare.py` installed the packages in FOLDER.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bundled import SCRIPTS, destination, long_script
from measure import CAPY, RIVALS, table
from serving import message, round_trip

REPEATS = 15
LIMITS = {"steps": 500_000_000, "memory_bytes": 1 << 30}

# Each prints the median seconds of a run, with the library loaded.
PYTHON = f"""
import capy, statistics, sys, timeit
library, script = capy.Library.named(sys.argv[1], limits={LIMITS}), open(sys.argv[2]).read()
print(statistics.median(timeit.repeat(lambda: library.generate(script), number=1, repeat={REPEATS})))
"""
JAVASCRIPT = f"""
import {{ Library }} from "capy";
import {{ readFileSync }} from "node:fs";
const library = Library.named(process.argv[1], {{ limits: {json.dumps(LIMITS)} }});
const script = readFileSync(process.argv[2], "utf8");
const times = Array.from({{ length: {REPEATS} }}, () => {{
  const start = performance.now();
  library.generate(script);
  return (performance.now() - start) / 1000;
}});
console.log(times.sort((a, b) => a - b)[times.length >> 1]);
"""


def median_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(REPEATS))


def over_mcp(name: str, script: Path) -> float:
    request = message("tools/call", {"name": "capy_run", "arguments": {"library": name, "script": script.read_text()}})
    with subprocess.Popen([CAPY, "mcp", "--max-result", "64MiB"], stdin=-1, stdout=-1) as server:
        assert server.stdin and server.stdout
        pipes = (server.stdin, server.stdout)
        round_trip(pipes, message("initialize", {}))
        return median_seconds(lambda: round_trip(pipes, request))


def row(name: str, rounds: int, packages: Path, work: Path) -> list[str]:
    script = work / f"{rounds}.{name}"
    script.write_text(long_script(name, rounds))

    def reported(*command: str | Path) -> float:
        return float(subprocess.check_output([*command, name, script], cwd=packages).split()[-1])

    command: list[str | Path] = [CAPY, "run", script, *destination(name, work / f"{script.name}.out")]
    seconds = [
        reported(RIVALS / "api"),
        reported(packages / "venv/bin/python", "-c", PYTHON),
        reported("node", "--input-type=module", "--eval", JAVASCRIPT),
        over_mcp(name, script),
        median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)),
    ]
    return [f"`{name}`", str(rounds), *(f"{each * 1000:.3g}" for each in seconds)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(name, rounds, Path(sys.argv[1]).resolve(), Path(folder)) for name in SCRIPTS for rounds in (3, 300)]
    heading = "Library | Rounds | Rust | Python | JavaScript | MCP | `capy run`"
    table("Milliseconds through each interface", heading, rows)
