"""What the checks of the four libraries share."""

import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hostile import Output, Refused, run

LIBRARIES = Path(__file__).resolve().parents[3] / "libraries"


def examples(library: str) -> list[str]:
    """The names of the examples that are meant to succeed."""
    scripts = sorted((LIBRARIES / library / "examples").glob(f"*.{library}"))
    names = [script.stem for script in scripts if not script.with_suffix(".error").exists()]
    assert len(names) >= 3
    return names


def example(library: str, name: str) -> Output:
    return run(library, (LIBRARIES / library / "examples" / f"{name}.{library}").read_text())


def refusal(library: str, script: str) -> str:
    """The diagnostic for a script, on one line; empty if the script is accepted."""
    try:
        run(library, script)
    except Refused as refused:
        return " ".join(word for word in str(refused).split() if word not in "|│")
    return ""


def accepted(library: str, template: str, names: Iterable[str]) -> list[str]:
    """The names that the library takes in place of NAME."""
    candidates = sorted(set(names))
    with ThreadPoolExecutor(2) as pool:
        refusals = pool.map(lambda name: refusal(library, template.replace("NAME", name)), candidates)
    return [name for name, message in zip(candidates, refusals, strict=True) if not message]


def save(output: Output, folder: Path) -> list[Path]:
    paths = {folder / name: text for name, text in output.items() if name}
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return list(paths)


def succeed(*command: str | Path, **options) -> str:
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert ran.returncode == 0, (ran.stdout + ran.stderr)[-6000:]
    return ran.stdout
