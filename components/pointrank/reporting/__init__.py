"""Figures, tables and the self-contained pages that hold them."""
