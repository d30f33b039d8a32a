"""Writes zones.capy from the PyPI package `tzdata`: pip install tzdata && python3 derive_zones.py"""

import textwrap
from importlib import metadata
from pathlib import Path


def main() -> None:
    package = metadata.distribution("tzdata")
    names = sorted(Path(str(package.locate_file("tzdata/zones"))).read_text().split())
    quoted = " ".join(f'"{name}"' for name in names if name != "Factory")
    lines = textwrap.fill(quoted, 120, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False)
    credit = f"# The names in the IANA time zone database (public domain), by derive_zones.py from tzdata {package.version}."
    Path(__file__).with_name("zones.capy").write_text(f"{credit}\n\ncontext\n    zones [\n{lines}\n    ]\nend\n")


if __name__ == "__main__":
    main()
