"""Times `capy lsp` on a 5,000-line script: from sending an edit to having the last byte of each kind of answer.

Usage: python3 benches/lsp.py target/release/capy [ROUNDS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

LINES = 5000
LINES_PER_TABLE = 10
LIBRARY = Path(__file__).resolve().parent.parent / "tests/language_server/schema.capy"


def script() -> list[str]:
    """Tables in which every line declares a name, and each table refers to the one before."""
    lines = []
    for table in range(LINES // LINES_PER_TABLE):
        lines += [f"table table_{table} key=id", "    column id integer unique"]
        lines += [f"    column field_{field} text max-length={field + 20}" for field in range(LINES_PER_TABLE - 4)]
        lines += [f"    column parent integer references=table_{max(table - 1, 0)}.id", "end"]
    return lines


class Client:
    def __init__(self, requests: IO[bytes], answers: IO[bytes], uri: str) -> None:
        self.requests, self.answers, self.uri, self.version = requests, answers, uri, 0

    def send(self, *messages: dict[str, Any]) -> float:
        """Gives the time at which the first byte was sent."""
        bodies = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages]
        framed = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
        start = time.perf_counter()
        self.requests.write(framed)
        self.requests.flush()
        return start

    def receive(self) -> tuple[float, dict[str, Any]]:
        length = int(self.answers.readline().removeprefix(b"Content-Length:"))
        self.answers.readline()
        body = self.answers.read(length)
        return time.perf_counter(), json.loads(body)

    def edit(self, text: str, method: str | None, position: dict[str, int]) -> tuple[float, Any]:
        """Sends a new text and at once the request, if any. Gives the milliseconds until the answer, and the answer."""
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        messages: list[dict[str, Any]] = [{"method": "textDocument/didChange", "params": change}]
        if method:
            messages.append({"id": 1, "method": method, "params": {"textDocument": document, "position": position}})
        start = self.send(*messages)
        received = [self.receive() for _ in messages]
        end, answer = next(pair for pair in received if ("id" in pair[1]) == bool(method))
        return (end - start) * 1000, answer["result"] if method else answer["params"]["diagnostics"]


def measure(client: Client, rounds: int) -> None:
    lines = script()
    edited = LINES // 2 + LINES_PER_TABLE - 2
    whole = lines[edited]
    cases = [
        ("diagnostics", None, whole + "x"),
        ("completion of a statement", "textDocument/completion", "    col"),
        ("completion of a declared name", "textDocument/completion", whole[: whole.index("=") + 1]),
        ("hover", "textDocument/hover", whole),
        ("definition", "textDocument/definition", whole),
        ("semantic tokens", "textDocument/semanticTokens/full", whole),
    ]
    print("| From an edit to | Median ms | Slowest ms |\n| --- | --- | --- |")
    for title, method, typed in cases:
        text = "\n".join([*lines[:edited], typed, *lines[edited + 1 :]])
        position = {"line": edited, "character": len(typed)}
        timed = [client.edit(f"{text} # {turn}\n", method, position) for turn in range(rounds)]
        times, answers = zip(*timed, strict=True)
        assert all(answers) and all(it.get("items", it.get("data", True)) for it in answers if method), title
        print(f"| {title} | {statistics.median(times):.1f} | {max(times):.1f} |", flush=True)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    command = [sys.argv[1], "lsp"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        assert server.stdin and server.stdout
        Path(folder, "lib.capy").write_bytes(LIBRARY.read_bytes())
        client = Client(server.stdin, server.stdout, Path(folder, "big.script").as_uri())
        document = {"uri": client.uri, "languageId": "capy-script", "version": 0, "text": "\n".join(script())}
        client.send({"id": 0, "method": "initialize", "params": {"capabilities": {}}})
        client.receive()
        client.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        assert client.receive()[1]["params"]["diagnostics"] == []
        measure(client, int(sys.argv[2]) if len(sys.argv) == 3 else 51)
        client.send({"id": 0, "method": "shutdown"}, {"method": "exit"})
        client.receive()


if __name__ == "__main__":
    main()
