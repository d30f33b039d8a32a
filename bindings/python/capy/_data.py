"""What a library takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict


class Label(TypedDict):
    """A place that a diagnostic points at. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    source_line: str


class Diagnostic(TypedDict):
    """One error or warning. Its first label is its own place."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    labels: list[Label]
    help: str | None


class Limits(TypedDict, total=False):
    """Bounds on loading and on each run. One that is left out keeps its default."""

    library_bytes: int
    script_bytes: int
    memory_bytes: int
    steps: int
    errors: int


@dataclass(frozen=True)
class Output:
    """All that a run has computed. Nothing has been written to disk."""

    main: str | None
    files: dict[str, str]
    warnings: list[Diagnostic]


class Error(Exception):
    """Every mistake in a library or a script. Its text is the report that the command line prints."""

    def __init__(self, report: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(report)
        self.diagnostics = list(diagnostics)
