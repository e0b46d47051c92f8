"""The report that ranks models: one module for each section of the page."""
