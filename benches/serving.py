"""Round trips and throughput of `capy mcp` on stdio, and of `capy serve`."""

import json
import os
import random
import re
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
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


def capy_on(cores: int) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores])), str(CAPY)]


@contextmanager
def server(cores: int) -> Iterator[Pipes]:
    with subprocess.Popen([*capy_on(cores), "mcp"], stdin=-1, stdout=-1) as process:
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


def http_calls_per_second(cores: int, count: int = 1000) -> float:
    """Of the same calls, over eight kept connections."""
    head = b"POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: application/json, text/event-stream\r\n"
    head += b"content-type: application/json\r\ncontent-length: %d\r\n\r\n"
    calls = [head % len(call) + call for call in (run_call(2000, number) for number in range(1, count + 1))]

    def send(port: int, own: list[bytes]) -> None:
        with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as replies:
            for call in own:
                connection.sendall(call)
                headers = dict(line.partition(b":")[::2] for line in iter(replies.readline, b"\r\n"))
                assert replies.read(int(headers[b"content-length"])).endswith(b'"isError":false}}')

    with subprocess.Popen([*capy_on(cores), "serve", "--port", "0"], stderr=-1) as process:
        try:
            assert process.stderr
            [port] = re.findall(rb":(\d+)/mcp", process.stderr.readline())
            start = time.perf_counter()
            with ThreadPoolExecutor(8) as clients:
                list(clients.map(send, [int(port)] * 8, [calls[offset::8] for offset in range(8)]))
            return count / (time.perf_counter() - start)
        finally:
            process.kill()
