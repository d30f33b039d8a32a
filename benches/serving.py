"""Round trips and throughput of `capy mcp` on stdio."""

import json
import os
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import workloads
from measure import CAPY

Pipes = tuple[IO[bytes], IO[bytes]]


def message(method: str, params: object, number: int = 1) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode() + b"\n"


def run_call(statements: int, number: int = 1) -> bytes:
    load = workloads.nested(random.Random(number), statements)
    arguments = {"library": load.library, "script": load.script}
    return message("tools/call", {"name": "capy_run", "arguments": arguments}, number)


@contextmanager
def server(cores: int) -> Iterator[Pipes]:
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    with subprocess.Popen(["taskset", "-c", allowed, CAPY, "mcp"], stdin=-1, stdout=-1) as process:
        assert process.stdin and process.stdout
        round_trip((process.stdin, process.stdout), message("initialize", {}))
        yield process.stdin, process.stdout


def round_trip(pipes: Pipes, request: bytes) -> float:
    start = time.perf_counter()
    os.write(pipes[0].fileno(), request)
    reply = pipes[1].readline()
    elapsed = time.perf_counter() - start
    assert b'"result"' in reply and b'"isError":true' not in reply, reply
    return elapsed


def ping_and_run() -> list[float]:
    """Median microseconds of a `ping`, and of 50 statements with the library's text sent again."""
    requests = [message("ping", {}), run_call(50)]
    with server(2) as pipes:
        times = [[round_trip(pipes, request) for request in requests] for _ in range(3000)]
    return [statistics.median(own) * 1e6 for own in zip(*times, strict=True)]


def calls_per_second(cores: int) -> float:
    """Of pipelined calls of 2,000 statements each."""
    calls = [run_call(2000, number) for number in range(1, 1001)]
    with server(cores) as (requests, replies):

        def send() -> None:
            requests.writelines(calls)
            requests.flush()

        start, answered = time.perf_counter(), 0
        threading.Thread(target=send).start()
        while answered < len(calls):
            answered += os.read(replies.fileno(), 1 << 20).count(b"\n")
        return len(calls) / (time.perf_counter() - start)
