"""Clouds indexed on disk, from which areas are read as they are needed."""
