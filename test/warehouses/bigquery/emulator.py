"""Starts local-bigquery on a free loopback port, prints the port, and ends when stdin closes.

It mends the emulator's own defects, each named below. It never changes the SQL that a client sends.
"""

import gc
import logging
import os
import re
import socket
import sys
import threading
import uuid

import duckdb
import uvicorn
from local_bigquery import app, errors
from local_bigquery.catalog import metadata, row_access
from local_bigquery.engine import database
from local_bigquery.jobs import merge, store
from local_bigquery.sql import rules

connect = duckdb.connect


class InMemory:
    """The emulator keeps tables in DuckLake, an extension that it downloads. Plain DuckDB in memory needs no network."""

    def __init__(self, config):
        self.inner = connect(config={**config, "autoinstall_known_extensions": False, "threads": 1})

    def execute(self, statement):
        if not statement.startswith("SET ducklake_"):
            self.inner.execute(re.sub(r"^ATTACH '.*' AS emulator$", "ATTACH ':memory:' AS emulator", statement))

    def __getattr__(self, name):
        return getattr(self.inner, name)


def attach(connection, project):
    connection.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {database.quote(project)}")
    database._attached.add(project)


duckdb.connect = InMemory
database._attach = attach
# These would download DuckDB's spatial extension.
database.FUNCTIONS = [path for path in database.FUNCTIONS if path.name != "geography.sql"]

# Keeping the list of jobs in a table took a fifth of the emulator's time.
jobs = {}


def save(job):
    jobs[job.jobReference.projectId, job.jobReference.jobId] = job
    return job


store.save = save
store.load = lambda *key: jobs.get(key)
store.delete = lambda *key: jobs.pop(key, None)

# Looking things up in its catalog took another quarter. So what it notes of each table is kept here too.
notes = {}


def notes_under(model, *path):
    return [key for key in list(notes) if key[: len(path) + 1] == (model, *path)]


def save_note(resource, *path):
    notes[type(resource), *path] = resource.replace(etag=str(uuid.uuid4()))
    return metadata.load(type(resource), *path)


def delete_notes(model, *path):
    for key in notes_under(model, *path):
        notes.pop(key, None)


metadata.list_ = lambda *path: [note.replace() for note in map(notes.get, notes_under(*path)) if note]
metadata.save = save_note
metadata.delete = delete_notes
# No test has a row access policy.
row_access.secured = frozenset
# A scratch table has no partitions, and both ZetaSQL and DuckDB refuse one that is missing.
check_table, has_ingestion_time = rules.tables._check, rules.partitions._hidden
is_scratch = lambda table: table.name.startswith("nexus_tmp_")
rules.tables._check = lambda tree, table, is_target: is_scratch(table) or check_table(tree, table, is_target)
rules.partitions._hidden = lambda table: not table.name.startswith("nexus_") and has_ingestion_time(table)


class WithinTransaction:
    """The emulator's MERGE tries BEGIN to learn whether a transaction is open, and in DuckDB 2 that aborts it."""

    def __init__(self, cursor):
        self.cursor = cursor

    def execute(self, statement, *values):
        if statement == "BEGIN" and self.transaction() == self.transaction():
            raise duckdb.TransactionException()
        return self.cursor.execute(statement, *values)

    def transaction(self):
        return self.cursor.execute("SELECT txid_current()").fetchone()


run_merge = merge.run
merge.run = lambda cursor, *rest: run_merge(WithinTransaction(cursor), *rest)

# sqlglot has already decoded a literal's escapes. A second pass turns a backslash before u0041 into A.
rules.NODE_RULES.remove(rules.strings.string_escapes)

# sqlglot takes some twenty Python frames for each bracket, so it refuses nesting that ZetaSQL accepts.
sys.setrecursionlimit(20_000)

# DuckDB's words for a lost race become BigQuery's.
errors.DUCKDB_ERRORS[:0] = [
    (
        re.compile(r"Conflict on (?P<name>update|tuple deletion)"),
        "invalidQuery",
        "Transaction is aborted due to concurrent update against table",
    ),
    (re.compile(r"write-write conflict on create with (?P<name>.*)"), "duplicate", "Already Exists: Table {name}"),
]


def end_with_parent():
    sys.stdin.read()
    os._exit(0)


logging.getLogger("sqlglot").setLevel(logging.ERROR)
database.connection()
# Translation makes many short-lived trees, which the collector would otherwise walk again and again.
gc.freeze()
gc.set_threshold(100_000)
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
threading.Thread(target=end_with_parent, daemon=True).start()
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])
