"""`python -m pointrank.tracking RUN_ID...` sends results that an outage left on this machine."""

import argparse
import sys

from pointrank.console import say
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import delivery, store
from pointrank.tracking.journal import Journal


def send(run_id: str) -> None:
    store.first_contact(lambda: store.get_run(run_id, "Run"))
    if not (journal := Journal(run_id)).exists():
        raise InputError(f"Run {run_id} has nothing in {journal.folder}. Set POINTRANK_CACHE as it was for the run.")
    if not store.first_contact(lambda: delivery.settle(run_id)):
        raise InputError(f"Run {run_id} is still going on, and its own process sends its results.")
    say(f"Run {run_id}: MLflow has all of its results.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m pointrank.tracking", description="Send results that an outage left.")
    parser.add_argument("run_ids", nargs="+", metavar="RUN_ID")
    try:
        for given in parser.parse_args().run_ids:
            send(given)
    except PointrankError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
