"""What `evaluate` writes: scores by class and by tile, and a page with an error map."""
