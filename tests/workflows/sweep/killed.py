"""Runs in a worker: a sweep that is killed just before a kind of write to its study that no earlier attempt reached."""

import os
import signal
import traceback
from pathlib import Path

import sqlalchemy

from pointrank import cli

MET = Path("writes-met.txt")


def sweep(link, arguments):
    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", _kill_if_new)
    return cli.main(arguments)


def _kill_if_new(connection, cursor, statement, *rest):
    words = statement.split()
    if words[0] not in ("CREATE", "INSERT", "UPDATE") or not connection.engine.url.database.endswith("optuna.db"):
        return
    if words[0] == "CREATE" and words[2] != "trial_values":  # one kill among the tables
        return
    lines = [
        f"{frame.f_code.co_name}:{line}"
        for frame, line in traceback.walk_stack(None)
        if frame.f_globals.get("__name__", "").startswith("pointrank.workflows.sweep")
    ]
    moment = " ".join([lines[0], *words[:3]] if lines[0].startswith("_connect") else lines[:1])
    if moment not in MET.read_text().splitlines():
        with MET.open("a") as file:
            file.write(moment + "\n")
        os.kill(os.getpid(), signal.SIGKILL)
