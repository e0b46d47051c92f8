"""How often the verdict's test errs, on simulated scores: python -m benchmarks.verdict"""

import numpy as np

from pointrank.analysis import pairs

ALPHA = 0.05


def rates(unit: str, models: int, units: int, repeats: int, gap: float = 0, spread: float = 1) -> tuple[float, float]:
    """How often any pair is called different, and how often the first two are.

    Runs have a deviation of 1, but those of the first network have `spread`, and are better by `gap`.
    """
    rng = np.random.default_rng([models, units])
    scores = rng.normal(size=(repeats, units, models))
    scores[..., 0] = spread * scores[..., 0] + gap
    if unit == "seeds":
        tests = [pairs.over_seeds(table.T) for table in scores]
    else:  # folds differ far more than runs do
        tests = list(map(pairs.over_folds, scores + rng.normal(0, 9, (repeats, units, 1))))
    differ = np.array([np.abs(test.differences) > test.margins(ALPHA) for test in tests])
    return float(differ.any(axis=(1, 2)).mean()), float(differ[:, 0, 1].mean())


def main(repeats: int = 20_000) -> None:
    print("design: equal networks called different, a gap of 4 found, equal but one 3 times as variable")
    for unit, models, units in (("seeds", 2, 3), ("seeds", 3, 3), ("seeds", 6, 3), ("folds", 6, 5)):
        size = unit, models, units, repeats
        found = rates(*size)[0], rates(*size, gap=4)[1], rates(*size, spread=3)[0]
        print(f"{models} models, {units} {unit}:", *(f"{rate:.1%}" for rate in found))


if __name__ == "__main__":
    main()
