"""Timing of whole processes, which the benchmarks share."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CAPY = ROOT / "target/release/capy"
RIVALS = ROOT / "target/benches/release"

Command = Sequence[str | Path]


class Cost(NamedTuple):
    """User and system CPU time of each run in milliseconds, and peak resident memory in MiB."""

    times: tuple[float, ...]
    memory: float

    @property
    def time(self) -> float:
        return statistics.median(self.times)

    def over(self, other: "Cost") -> float:
        """The median ratio of runs that were neighbours, and so met the same load."""
        return statistics.median(own / theirs for own, theirs in zip(self.times, other.times, strict=True))


def cpu_time(command: Command) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    process.returncode = 0
    return (usage.ru_utime + usage.ru_stime) * 1000


def peak_memory(command: Command) -> float:
    """A child's peak starts at its parent's, so GNU time, which is small, stands between."""
    with tempfile.NamedTemporaryFile("r") as report:
        cpu_time(["/usr/bin/time", "--quiet", "--format=%M", f"--output={report.name}", *command])
        return int(report.read()) / 1024


def in_turn(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """The cost of each command. They take turns."""
    times = zip(*([cpu_time(command) for command in commands] for _ in range(rounds)), strict=True)
    return [Cost(own, peak_memory(command)) for own, command in zip(times, commands, strict=True)]


def growth(small: tuple[Command, int], large: tuple[Command, int]) -> list[str]:
    """From two commands, each with its bytes: the larger's time, its time for a byte, and its ratio to the smaller."""
    less, more = in_turn([small[0], large[0]], 5)
    return [f"{more.time:.0f} ms", f"{more.time * 1e6 / large[1]:.0f} ns", f"{more.over(less):.1f}x"]


def table(title: str, heading: str, rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {heading} |\n|{' --- |' * (heading.count('|') + 1)}")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), flush=True)
