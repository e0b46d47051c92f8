import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pointrank.data import load_corpus
from pointrank.data.cache import entries as cache
from pointrank.errors import InputError, PointrankError
from tests.data.samples import in_order, scatter, write_las, write_tile


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("POINTRANK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tile(tmp_path):
    return write_tile(tmp_path / "data" / "tile.las", 0)


@pytest.fixture
def reads(monkeypatch):
    """The files that readers were asked for."""
    paths, read_chunks = [], cache.read_chunks
    monkeypatch.setattr(cache, "read_chunks", lambda path, *rest: paths.append(path) or read_chunks(path, *rest))
    return paths


def whole(path, labels=None):
    [cloud] = load_corpus(path, labels, purpose="evaluate").datasets[0].splits["test"]
    return in_order(cloud)


def test_a_source_is_read_once_whatever_the_labels(root, tile, reads):
    asprs, own = whole(tile), whole(tile, "{roof: 6}")
    assert reads == [tile]
    assert np.array_equal(own.labels == 0, asprs.labels == 1)


def test_a_changed_source_is_read_again_even_with_its_size_and_time(root, tile):
    xyz, codes = scatter()
    whole(tile)
    before = tile.stat()
    while tile.stat().st_ctime_ns == before.st_ctime_ns:
        write_las(tile, xyz, np.full_like(codes, 6))
    os.utime(tile, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (whole(tile).labels == 1).all()


DAMAGES = {
    "emptied": lambda data: b"",
    "cut off": lambda data: data[: len(data) // 2],
    "overwritten in the middle": lambda data: data[:6000] + bytes(999) + data[6999:],
    "description changed": lambda data: data[:-30] + b"9" + data[-29:],
    "trailer changed": lambda data: data[:-12] + b"\xff" * 12,
    "extended": lambda data: data + data,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_entry_is_rebuilt(root, tile, damage):
    before = whole(tile)
    [entry] = root.rglob("*.points")
    entry.write_bytes(DAMAGES[damage](entry.read_bytes()))
    assert np.array_equal(whole(tile).xyz, before.xyz)


def test_a_damaged_demo_is_written_again(root):
    digest = load_corpus("demo-rooms").digest
    next(root.rglob("*.laz")).write_bytes(b"LASF")
    assert load_corpus("demo-rooms").digest == digest


def test_an_entry_deleted_in_use_is_explained(root, tile):
    [cloud] = load_corpus(tile).datasets[0].splits["train"]
    next(root.rglob("*.points")).unlink()
    with pytest.raises(PointrankError, match="deleted while in use"):
        cloud.read()


def test_the_source_folder_is_only_read(root, tile):
    tile.chmod(0o444)
    tile.parent.chmod(0o555)
    before = tile.parent.stat().st_mtime_ns, tile.stat().st_mtime_ns
    assert len(whole(tile.parent)) == 400
    assert (tile.parent.stat().st_mtime_ns, tile.stat().st_mtime_ns) == before
    tile.parent.chmod(0o755)


def test_a_full_disk_is_named_and_leaves_nothing_behind(root, tile, monkeypatch):
    def fill(name, chunks, out, *rest):
        out.write(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(PointrankError, match=r"No space left.*POINTRANK_CACHE"):
        patch.setattr(cache, "write_block", fill)
        whole(tile)
    assert {path.suffix for path in root.rglob("*") if path.is_file()} <= {".lock"}
    assert len(whole(tile)) == 400


def test_a_cache_that_is_no_folder_is_named(root, tile):
    root.write_text("a file")
    with pytest.raises(PointrankError, match=r"cannot be written.*POINTRANK_CACHE"):
        whole(tile)


def test_what_a_killed_command_left_is_cleared(root, tile):
    whole(tile)
    [entry] = root.rglob("*.points")
    leftover = entry.rename(entry.with_name(f".{entry.name}.0123abcd.partial"))
    assert len(whole(tile)) == 400
    assert not leftover.exists()


def test_a_source_that_changes_while_it_is_read_is_not_cached(root, tile, monkeypatch):
    read_chunks = cache.read_chunks

    def growing(*arguments):
        yield from read_chunks(*arguments)
        write_tile(tile, 1, count=500)

    monkeypatch.setattr(cache, "read_chunks", growing)
    with pytest.raises(InputError, match="changed while it was read"):
        whole(tile)
    assert not list(root.rglob("*.points"))


def test_threads_on_an_empty_cache_read_the_source_once(root, tile, reads):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: load_corpus(tile).digest, range(8)))) == 1
    assert reads == [tile]


def python(code):
    code = f"from pointrank.data import load_corpus; {code}"
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_eight_processes_on_an_empty_cache_agree(root):
    processes = [python("print(load_corpus('demo-rooms').digest)") for _ in range(8)]
    digests = {process.communicate()[0].split()[-1] for process in processes}
    assert digests == {load_corpus("demo-rooms").digest}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_disk_that_fills_during_a_write_is_named(root, tile):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
    assert "cannot be written" in python(f"{limit}; load_corpus({str(tile)!r})").communicate()[1]
    assert len(whole(tile)) == 400
