"""Each database stores the strings that it was given."""

import getpass
import sqlite3
import subprocess
import tempfile
import time

import pytest
from cases import ANY, TEXT, Place, comment, compare, generate, succeed

QUOTED = (TEXT, ("any", "sqlString v"))
COMMENTS = [
    comment("-- §\ninsert into t (v) values ('ok');"),
    comment("/*§*/ insert into t (v) values ('ok');"),
]


@pytest.mark.parametrize(("kind", "hard"), [("sqlite", None), ("sql", r"\\")])
def test_sqlite(tmp_path, kind, hard):
    places = [
        Place("insert into t values ('§');", hard=hard),
        Place("insert into t values (§);", QUOTED, hard=hard),
        Place('insert into t select "§." from (select \'ok\' as "§.");', (ANY,), "ok", hard=hard),
        *COMMENTS,
        *([Place("/* a/*b */ insert into t values ('§');")] if kind == "sqlite" else []),
    ]
    output, sent = generate(tmp_path, kind, places, "create table t (v);\n§", indent=2)
    database = sqlite3.connect(":memory:")
    database.executescript(output)
    compare([row[0] for row in database.execute("select v from t order by rowid")], sent)


@pytest.fixture(scope="module")
def mysql():
    """Runs SQL that fills the table `t`, on a server with the default modes, and gives what the table holds."""
    with tempfile.TemporaryDirectory() as folder:
        socket = f"--socket={folder}/socket"
        start = ["mysqld", "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
        succeed(*start, "--initialize-insecure", folder=folder)
        server = subprocess.Popen([*start, "--skip-networking", "--mysqlx=0", socket], stderr=subprocess.DEVNULL)
        client = ["mysql", "--no-defaults", socket, "--user=root", "--binary-mode", "--comments", "--skip-column-names"]

        def stored(statements):
            table = "drop database if exists d; create database d; use d; create table t (n serial, v blob);"
            text = f"set names utf8mb4; {table}\n{statements}\nselect hex(v) from t order by n;"
            rows = succeed(*client, folder=folder, text=text.encode()).decode().splitlines()
            return [bytes.fromhex(row).decode() for row in rows]

        try:
            while subprocess.run([*client, "-e", "do 0"], capture_output=True, check=False).returncode:
                assert server.poll() is None
                time.sleep(0.2)
            yield stored
        finally:
            server.kill()
            server.wait()


def test_mysql(tmp_path, mysql):
    places = [
        Place("insert into t (v) values ('§');"),
        Place('insert into t (v) values ("§");'),
        Place("insert into t (v) values (§);", QUOTED),
        Place("insert into t (v) values (if(5--1, '§', ''));"),
        Place("/*!50000 insert into t (v) values ('§') */;", hard=r"/\*|\*/"),
        Place("/* a/*b */ insert into t (v) values ('§');"),
        comment("# §\ninsert into t (v) values ('ok');"),
        *COMMENTS,
    ]
    output, sent = generate(tmp_path, "mysql", places, indent=2)
    compare(mysql(output), sent)


def test_sql_that_names_no_database_ends_its_strings_in_mysql_too(tmp_path, mysql):
    places = [Place("insert into t (v) values (if('§' = '§', 'ok', ''));", reads="ok", hard=r"\\"), *COMMENTS]
    output, sent = generate(tmp_path, "sql", places)
    compare(mysql(output), sent)
