"""`python -m pointrank.tracking RUN_ID...` sends results that an outage left on this machine."""

import argparse
import sys
from collections.abc import Sequence

from pointrank.console import say
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import delivery, store
from pointrank.tracking.journal import Journal


def send(run_id: str) -> None:
    if not (journal := Journal(run_id)).exists():
        raise InputError(f"Run {run_id} has nothing in {journal.folder}. Set POINTRANK_CACHE as it was for the run.")
    if not journal.is_local:
        store.first_contact(lambda: store.get_run(journal.run_id, "Run", or_deleted=True))
    try:
        settled = store.first_contact(lambda: delivery.settle(run_id))
    except delivery.RunDeleted:
        say(f"Run {run_id} was deleted from {store.redact(store.uri())}, so its results stay in {journal.folder}.")
        return
    except PointrankError:
        raise
    except Exception as error:  # an artifact store's library raises errors of its own
        raise PointrankError(f"Run {run_id}: not all of its results arrived: {store.describe(error)}") from None
    if not settled:
        raise InputError(f"Run {run_id} is still going on, and its own process sends its results.")
    say(f"Run {run_id}: MLflow has all of its results.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m pointrank.tracking", description="Send results that an outage left.")
    parser.add_argument("run_ids", nargs="+", metavar="RUN_ID")
    code = 0
    for run_id in parser.parse_args(arguments).run_ids:
        try:
            send(run_id)
        except PointrankError as error:
            print(error, file=sys.stderr)
            code = code or error.exit_code
    return code


if __name__ == "__main__":
    sys.exit(main())
