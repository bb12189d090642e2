import gzip
import os
import stat

import pytest

from graphoid import InputError
from graphoid.core.files import read_text, write_file, writing


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.txt").write_text("old")
    return path


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(old):
    def interrupted():
        with writing(old) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "old"


def test_an_input_is_safe_under_any_of_its_names(old, monkeypatch):
    monkeypatch.chdir(old.parent)
    os.symlink(old, "soft")
    os.link(old, "hard")
    for name in ("old.txt", f"../{old.parent.name}/old.txt", "soft", "hard"):
        with pytest.raises(InputError, match="would destroy the input"):
            write_file(name, "new", ["absent", old])
    assert old.read_text() == "old"


def test_permissions_and_links_are_those_of_an_ordinary_write(old):
    write_file(new := old.with_name("new.txt"), b"new")
    assert new.stat().st_mode == old.stat().st_mode
    old.chmod(0o600)
    (link := old.with_name("link")).symlink_to(old)
    write_file(link, "größe")
    assert (read_text(old), stat.S_IMODE(old.stat().st_mode)) == ("größe", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, "through")
        assert reader.read() == b"through"


def test_paths_that_cannot_be_used(tmp_path, old):
    with pytest.raises(InputError, match="it is a folder"):
        write_file(tmp_path, "")
    with pytest.raises(InputError, match="there is no folder"):
        write_file(tmp_path / "absent" / "a.txt", "")
    with pytest.raises(InputError, match=r"Cannot read .*absent: No such file"):
        read_text(tmp_path / "absent")
    old.write_text("größe", encoding="latin-1")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(old)
    with pytest.raises(InputError, match="Not a gzipped file"):
        read_text(old.rename(tmp_path / "old.gz"))


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_file("~/a.txt", "text")
    assert read_text("~/a.txt") == (tmp_path / "a.txt").read_text() == "text"


def test_a_small_file_that_unpacks_without_end_is_refused(tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a" * 10**6) * 5000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_text(path)
