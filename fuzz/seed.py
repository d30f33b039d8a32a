#!/usr/bin/env python3
"""Fills fuzz/corpus with the conformance cases, in the form that each target reads."""

import json
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
OPENING = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}}


def main() -> None:
    for topic in (HERE.parent / "tests/conformance/cases").glob("*.toml"):
        for case in tomllib.loads(topic.read_text())["case"]:
            library = "#classic\n" * ("--classic" in case.get("flags", [])) + case.get("library", "")
            script = case.get("script", "")
            params = {"name": "capy_run", "arguments": {"library": library, "script": script}}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            protocol = f"{json.dumps(OPENING)}\n{json.dumps(call)}\n"
            for target, text in {
                "library": library,
                "script": f"{library}\n=====\n{script}",
                "protocol": protocol,
            }.items():
                folder = HERE / "corpus" / target
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{topic.stem}-{case['name']}").write_text(text)


if __name__ == "__main__":
    main()
