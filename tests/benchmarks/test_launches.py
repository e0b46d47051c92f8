import pytest

from benchmarks import launches
from tests.ops.paths import needs_triton


@needs_triton
@pytest.mark.slow
def test_counts_our_kernels_beside_torchs():
    found = launches.count("pointnet")
    assert found.kernels["measure_peaks"] == 3, "one for each maximum"
    assert found.bytes["measure_peaks"] < 3 * 16 * 2048 * 1024, "the products are not written"
    assert found.kernels["mm"] > 0
