"""The `pointrank` command. Its options come from `pointrank.config`; heavy imports wait until they are valid."""

import argparse
import atexit
import errno
import gc
import io
import signal
import sys
import typing
from collections.abc import Sequence
from typing import Any, NoReturn

from pydantic.fields import FieldInfo

import pointrank
from pointrank.config import COMMANDS, flag
from pointrank.errors import InputError, PointrankError

INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def default_text(field: FieldInfo) -> str:
    """An option's default as it would be typed; empty where there is none."""
    if field.is_required() or field.default is None:
        return ""
    if isinstance(field.default, tuple):
        return ",".join(map(str, field.default))
    return str(field.default).lower()


def help_text(field: FieldInfo) -> str:
    choices, default = _choices(field.annotation), default_text(field)
    text = [field.description or ""]
    if not all(choice in text[0] for choice in choices):
        text.append(f"{'Any' if typing.get_origin(field.annotation) is tuple else 'One'} of: {', '.join(choices)}.")
    if field.is_required() or default:
        text.append(f"Default: {default}." if default else "Required.")
    return " ".join(text)


def _choices(annotation: Any) -> list[str]:
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [choice for argument in typing.get_args(annotation) for choice in _choices(argument)]


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The command and the text of its options."""
    parser = _Parser(prog="pointrank", description=pointrank.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=pointrank.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, options in COMMANDS.items():
        subparser = commands.add_parser(
            command,
            help=options.__doc__,
            description=options.__doc__,
            epilog="Lists are comma-separated.",
            usage="%(prog)s [--option value ...]",
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
        )
        for name, field in sorted(options.model_fields.items(), key=lambda item: item[0] in ("experiment", "out")):
            switch: dict[str, Any] = {"nargs": "?", "const": "true"} if field.annotation is bool else {}
            subparser.add_argument(flag(name), help=help_text(field).replace("%", "%%"), **switch)
    known, rest = parser.parse_known_args(arguments or ["--help"])
    values = vars(known)
    if rest and rest[0].startswith("-"):
        raise InputError(COMMANDS[known.command].unknown(rest[0].partition("=")[0]))
    if rest:
        raise InputError(f"Unexpected {rest[0]}. Write options as --some-option value, and lists with commas.")
    return values.pop("command"), values


def main(arguments: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot carry every name
    try:
        command, values = parse(sys.argv[1:] if arguments is None else arguments)
        pointrank.run(command, **values)
    except PointrankError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return _fail("Stopped.", INTERRUPTED)
    except OSError as error:
        advice = " Free some space, then go on with the same command." if error.errno == errno.ENOSPC else ""
        return _fail(f"{error}.{advice}", 1)
    return 0


def _skip_last_collection() -> None:
    """It takes most of a second. But without it, Triton's bindings would list their objects as leaked."""
    if "triton" not in sys.modules:
        gc.freeze()


def _fail(message: str, code: int) -> int:
    print(f"pointrank: {message}", file=sys.stderr)
    return code
