"""Each conformance case that needs no disk and no grant. Run as a program, it prints them as JSON."""

import json
import tomllib
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "conformance/cases"


def portable_cases():
    for topic in sorted(CASES.glob("*.toml")):
        for case in tomllib.loads(topic.read_text(encoding="utf-8"))["case"]:
            flags = case.get("flags", [])
            if case.get("files") or set(flags) - {"--classic"}:
                continue
            yield {"script": "", "args": [], **case, "name": f"{topic.stem}/{case['name']}", "classic": bool(flags)}


if __name__ == "__main__":
    print(json.dumps(list(portable_cases())))
