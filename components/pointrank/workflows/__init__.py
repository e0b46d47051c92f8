"""What the commands do. This is the only package that imports optuna and ray."""
