import os
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import succeed


@pytest.fixture(scope="session")
def server() -> Iterator[str]:
    """The URL of a new PostgreSQL server on loopback. It refuses to run as root, so root lends it an account."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: int(path.parts[-3])).parent
    account = {"user": "postgres"} if os.geteuid() == 0 else {}
    password = secrets.token_hex(16)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if account:
            shutil.chown(folder, "postgres")
            shutil.chown(Path(folder, "password"), "postgres")
        setup = ["--username=capy", "--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C"]
        succeed(programs / "initdb", "data", "--no-sync", *setup, cwd=folder, **account)
        control = [programs / "pg_ctl", "--pgdata=data", "--log=log"]
        settings = f"-h 127.0.0.1 -p {port} -k {folder} -F -c max_locks_per_transaction=1024"
        succeed(*control, "--options", settings, "start", cwd=folder, **account)
        try:
            yield f"postgresql://capy:{password}@127.0.0.1:{port}/postgres"
        finally:
            succeed(*control, "--mode=immediate", "stop", cwd=folder, **account)
