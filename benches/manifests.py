"""Times the kubernetes library against jrsonnet and CUE, all writing the same YAML stream.

Both must be on the PATH: `cargo install jrsonnet --version 0.5.0-pre98`, and conda-forge's `cue`.
Only Capy checks the documents against a schema.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from measure import CAPY, Command, in_turn, table

PROGRAMS = Path(__file__).resolve().parent / "manifests"

APP = "app {name} {image}\n  port 3000\n  host {host}\n  scale 2 6\n  use common\n"


def prepare(capy: Path, count: int, folder: Path) -> dict[str, Command]:
    apps = [{"name": f"web{n}", "image": f"example.com/web:{n}", "host": f"web{n}.example.com"} for n in range(count)]
    script, jsonnet, cue = (folder / f"fleet.{extension}" for extension in ["kubernetes", "jsonnet", "cue"])
    script.write_text("namespace fleet ingress=nginx\nexternal config common\n" + "".join(map(APP.format_map, apps)))
    jsonnet.write_text(
        "local app = import 'app.libsonnet';\n"
        f"std.flatMap(function(it) app(it.name, it.image, it.host), {json.dumps(apps)})\n"
    )
    cue.write_text(f"package fleet\napps: {json.dumps(apps)}\n")
    return {
        "Capy": [capy, "run", script],
        "jrsonnet": ["jrsonnet", "--jpath", PROGRAMS, "--yaml-stream", "--format", "yaml", jsonnet],
        "CUE": ["cue", "export", PROGRAMS / "app.cue", cue, "--expression", "stream", "--out", "text"],
    }


def documents(command: Command) -> list[str]:
    """What a command writes, as CUE's YAML parser reads it, whatever the order of keys and documents."""
    stream = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    reader = ["cue", "export", "--list", "--out", "json", "yaml:", "-"]
    parsed = json.loads(subprocess.run(reader, input=stream, check=True, stdout=subprocess.PIPE).stdout)
    return sorted(json.dumps(it, sort_keys=True) for it in parsed if it)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", type=int, default=2000)
    parser.add_argument("--capy", type=Path, default=CAPY)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        own, *others = map(documents, prepare(options.capy, 20, Path(work)).values())
        if len(own) != 100 or any(other != own for other in others):
            raise SystemExit("the programs write different documents")
        commands = prepare(options.capy, options.apps, Path(work))
        for command in commands.values():
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        costs = in_turn(list(commands.values()), 3)
    rows = [
        [name, f"{cost.time:.0f} ms", f"{cost.memory:.0f} MiB", f"{cost.time / costs[0].time:.1f}x"]
        for name, cost in zip(commands, costs, strict=True)
    ]
    table(f"Manifests for {options.apps:,} apps", "Program | CPU time | Memory | Against Capy", rows)


if __name__ == "__main__":
    main()
