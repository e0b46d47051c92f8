"""Recipes, the training loop, its state on disk, and the time and memory trace."""
