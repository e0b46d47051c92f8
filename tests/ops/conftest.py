import pytest

from pointrank import ops


@pytest.fixture
def device(request):
    """Takes the path that `tests.ops.paths.on` names, and gives its device."""
    path, device = request.param
    with ops.use_path(path):
        yield device
