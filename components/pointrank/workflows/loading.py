"""From a command's options to its data."""

from pointrank.config import ProtocolOptions
from pointrank.data import Corpus, load_corpus


def load(options: ProtocolOptions) -> Corpus:
    return load_corpus(
        options.data,
        options.labels,
        options.fold,
        options.holdout,
        options.train_on,
        units=options.units,
        columns=options.columns,
    )
