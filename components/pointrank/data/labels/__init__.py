"""Label maps, and the classes of a corpus."""
