import numpy as np
import pytest

from pointrank.data.terrain.grid import link, lowest_per_cell


@pytest.mark.parametrize("extent", [3, 40, 1e6])
def test_each_cell_gives_its_lowest_point_in_row_order(extent):
    xyz = np.random.default_rng(0).uniform(-extent, extent, (3000, 3))
    lowest, cells = lowest_per_cell(xyz, 2.0)
    assert cells.tolist() == np.unique(xyz[:, 1::-1] // 2, axis=0, return_inverse=True)[1].ravel().tolist()
    assert (cells[lowest] == np.arange(len(lowest))).all()
    assert (xyz[lowest[cells], 2] <= xyz[:, 2]).all()


def test_links_look_across_empty_cells_but_not_without_end():
    xyz = np.array([[0, 0, 0], [3, 0, 6], [6, 0, 0], [900, 0, 0], [3, 3, 0]], float)
    links = link(xyz, 1.0)
    assert links.before.tolist() == [[-1] * 4, [0, -1, -1, -1], [1, -1, -1, -1], [-1] * 4, [-1, 1, 2, 0]]
    assert links.after[1].tolist() == [2, 4, -1, -1]
    assert links.slopes[:3, 0].tolist() == [0, 2, -2]
