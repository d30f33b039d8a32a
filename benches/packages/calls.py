"""Times one call of each engine on the workloads in the folders that are named.

Libraries and templates are compiled first. Capy reads its script in each call. A rival is timed twice: reading the same
facts from JSON in each call, as when a model sends them, and with the facts already in memory.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

Call = Callable[[], str]
ROUNDS = 7


def contenders(folder: Path) -> list[Call]:
    names = ["lib.capy", "script.capy", "template.j2", "data.json"]
    library, script, template, data = ((folder / name).read_text() for name in names)
    loaded, facts = import_module("capy").Library(library), json.loads(data)
    jinja = import_module("jinja2").Environment().from_string(template)
    minijinja = import_module("minijinja").Environment(templates={"main": template})
    return [
        lambda: loaded.run(script),
        lambda: jinja.render(json.loads(data)),
        lambda: minijinja.render_template("main", **json.loads(data)),
        lambda: jinja.render(facts),
        lambda: minijinja.render_template("main", **facts),
    ]


def seconds(call: Call, repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        call()
    return (time.process_time() - start) / repeats


def row(folder: Path) -> str:
    calls, expected = contenders(folder), (folder / "expected.txt").read_text()
    if any(call() != expected for call in calls):
        raise SystemExit(f"{folder}: the outputs differ")
    repeats = max(1, 4_000 // int(folder.parent.name))
    rounds = [[seconds(call, repeats) for call in calls] for _ in range(ROUNDS)]
    own = statistics.median(times[0] for times in rounds)
    ratios = [statistics.median(times[index] / times[0] for times in rounds) for index in range(1, len(calls))]
    cells = [folder.name, folder.parent.name, f"{own * 1e3:.3f} ms", *(f"{ratio:.1f}x" for ratio in ratios)]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Workload | Statements | Capy | Jinja2 | MiniJinja | Jinja2, in memory | MiniJinja, in memory |")
    for size in sys.argv[1:]:
        for workload in sorted(Path(size).iterdir()):
            print(row(workload), flush=True)
