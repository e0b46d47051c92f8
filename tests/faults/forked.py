"""Runs in a worker: a pointrank command that meets a fault at a write which no earlier attempt met it at."""

import errno
import os
import re
import signal
import sys
import traceback
from pathlib import Path

import sqlalchemy

from pointrank import cli

MET = "faults-met.txt"
INCIDENTAL = r"(?<=uploading).*|^\w[\w-]*(\.(py|typed|js|css|html|yaml|txt|png|csv))?$|[0-9a-f]{8,}|\d+"
"""The parts of a file's name that do not make writing it another moment."""


def command(link, arguments, log, fault):
    with open(log, "w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if fault:
        Saboteur(fault).watch()
    try:
        return cli.main(arguments)
    finally:
        sys.stdout.flush()


class Saboteur:
    """A write is told from others by its kind, its file's name, and the function of pointrank that asked for it.

    `kill` ends the process just before such a write, and cuts off a file that was about to be moved into place.
    `full` refuses that write, and every later one in the same top folder.
    """

    def __init__(self, fault):
        self.fault, self.full = fault, None
        self.roots = (os.path.join(os.environ["POINTRANK_CACHE"], "runs"), os.path.abspath("mlruns"))
        self.record = open(MET, "a+", buffering=1)  # noqa: SIM115
        self.met = set(Path(MET).read_text().splitlines())

    def watch(self):
        sys.addaudithook(self.audit)
        if self.fault == "kill":
            sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", self.execute)

    def audit(self, event, arguments):
        writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not writing and not (self.fault == "kill" and event in ("os.rename", "shutil.rmtree")):
            return
        path = str(arguments[0])
        if root := next((root for root in self.roots if path.startswith(root)), None):
            new = not self.full and self.is_new(event, re.sub(INCIDENTAL, "", Path(path).name))
            if new and self.fault == "kill":
                if event == "os.rename" and os.path.isfile(path):
                    os.truncate(path, os.path.getsize(path) // 2)
                os.kill(os.getpid(), signal.SIGKILL)
            self.full = root if new else self.full
            if self.full == root:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    def execute(self, connection, cursor, statement, *rest):
        if statement.startswith(("INSERT", "UPDATE")) and self.is_new("sql", " ".join(statement.split()[:3])):
            os.kill(os.getpid(), signal.SIGKILL)

    def is_new(self, event, name):
        own = [
            frame.f_code.co_name
            for frame, _ in traceback.walk_stack(None)
            if re.match(
                r"pointrank\.(training|tracking(?!\.journal)|workflows\.worker)", frame.f_globals.get("__name__", "")
            )
        ]
        if (moment := " ".join([event, name, *own[:1]])) in self.met:
            return False
        self.record.write(moment + "\n")
        return True
