"""Serves fakesnow on 127.0.0.1 in a form that the Node SDK can talk to, and prints the port.

Each statement reaches fakesnow exactly as it was sent, and is recorded for the checks.
"""

import asyncio
import calendar
import datetime
import gc
import importlib
import json
import logging
import os
import socket
import sys
import threading
import warnings
from collections import defaultdict

import uvicorn
from fakesnow import info_schema, transforms
from fakesnow.variables import Variables
from shortcut import skip_idle_passes
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

# The package has a function of the same name.
server = importlib.import_module("fakesnow.server")

# fakesnow adds up every column as floats, in case it is text. Snowflake keeps integers and decimals exact.
transforms.numeric_agg_implicit_cast = lambda expression: expression

DATABASE = sys.argv[1]
LOCK_TIMEOUT = "000625"
# The SDK reads these from each reply.
PARAMETERS = [
    {"name": "TIMEZONE", "value": "UTC"},
    {"name": "DATE_OUTPUT_FORMAT", "value": "YYYY-MM-DD"},
    {"name": "TIME_OUTPUT_FORMAT", "value": "HH24:MI:SS"},
    {"name": "TIMESTAMP_OUTPUT_FORMAT", "value": "YYYY-MM-DD HH24:MI:SS.FF9"},
    {"name": "BINARY_OUTPUT_FORMAT", "value": "HEX"},
]

sent = defaultdict(list)
# A DuckDB connection is not safe to share, and a heartbeat shares its session with other statements.
one_at_a_time = asyncio.Lock()


def mend_start_up():
    # fakesnow takes `$word` inside a string literal for a session variable.
    Variables.inline_variables = lambda _, sql: sql
    # Its note of a table's comment is a write to a second database, which breaks MERGE in a transaction.
    info_schema.insert_table_comment_sql = lambda *_: "SELECT 1"
    server.shared_fs.connect(DATABASE).close()
    duck = server.shared_fs.duck_conn
    # It lacks MD5_NUMBER_LOWER64, and asks DuckDB for it under this name.
    duck.execute(f"CREATE MACRO {DATABASE}.m_d5_number_lower64(text) AS CAST('0x' || md5(text)[17:] AS UBIGINT)")
    duck.execute("SET threads = 1")


def wire_value(value):
    if value is None:
        return None
    if isinstance(value, datetime.datetime):
        seconds = f"{calendar.timegm(value.utctimetuple())}.{value.microsecond:06d}000"
        return seconds if value.tzinfo is None else f"{seconds} 1440"
    if isinstance(value, datetime.date):
        return str((value - datetime.date(1970, 1, 1)).days)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.hex() if isinstance(value, bytes) else str(value)


def as_json_result(data):
    """fakesnow answers in Arrow, which the Node SDK cannot read."""
    results = server.shared_fs.results_cache
    if data["queryResultFormat"] == "arrow":
        columns = results[data["queryId"]][0].columns if data.pop("rowsetBase64") else []
        data["rowset"] = [[wire_value(value) for value in row] for row in zip(*(c.to_pylist() for c in columns))]
    results.clear()
    return data | {"queryResultFormat": "json", "returned": len(data["rowset"]), "version": 1, "parameters": PARAMETERS}


class LastCrash(logging.Handler):
    cause = ""

    def emit(self, record):
        if record.exc_info:
            self.cause = str(record.exc_info[1])


last_crash = LastCrash()


def as_sql_error():
    """fakesnow answers a crash with HTTP 500, which the SDK would retry. A write conflict stands in for a held lock."""
    code = LOCK_TIMEOUT if "conflict" in last_crash.cause.lower() else "000603"
    return {"success": False, "code": code, "message": f"fakesnow: {last_crash.cause}", "data": {"sqlState": "XX000"}}


async def query(request):
    async with one_at_a_time:
        response = await server.query_request(request)
        reply = as_sql_error() if response.status_code == 500 else json.loads(response.body)
        if reply["success"]:
            reply["data"] = as_json_result(reply["data"])
    token = server.to_token(request)
    if token in server.sessions:
        text = (await request.json())["sqlText"]
        sent[server.sessions[token].schema].append({"session": token, "text": text, "ran": reply["success"]})
    return JSONResponse(reply)


async def login(request):
    async with one_at_a_time:
        reply = json.loads((await server.login_request(request)).body)
    # fakesnow knows few session settings and refuses the rest; it is always in UTC.
    server.sessions[reply["data"]["token"]].nop_regexes = ["ALTER SESSION"]
    return JSONResponse(reply)


async def logout(request):
    async with one_at_a_time:
        server.sessions.pop(server.to_token(request)).close()
    return JSONResponse({"success": True})


async def take_sent(request):
    return JSONResponse(sent.pop(request.path_params["schema"], []))


def exit_with_parent():
    sys.stdin.read()
    os._exit(0)


warnings.simplefilter("ignore")
logging.getLogger("sqlglot").setLevel(logging.ERROR)
server.logger.handlers = [last_crash]
server.logger.propagate = False
mend_start_up()
skip_idle_passes()
# Syntax trees are many small objects, and collecting them at the usual rate is slow.
gc.freeze()
gc.set_threshold(100_000)
routes = [
    Route("/session/v1/login-request", login, methods=["POST"]),
    Route("/queries/v1/query-request", query, methods=["POST"]),
    Route("/session", logout, methods=["POST"]),
    Route("/sent/{schema}", take_sent, methods=["POST"]),
]
listener = socket.create_server(("127.0.0.1", 0))
# Otherwise each small reply waits 40 ms for the client's acknowledgement.
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
threading.Thread(target=exit_with_parent, daemon=True).start()
print(listener.getsockname()[1], flush=True)
config = uvicorn.Config(Starlette(routes=routes + server.routes), log_level="error", timeout_keep_alive=3600)
uvicorn.Server(config).run([listener])
