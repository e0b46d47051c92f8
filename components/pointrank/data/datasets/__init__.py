"""From the `data` option to a corpus: collections, folders and the layouts of public datasets."""
