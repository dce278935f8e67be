import pytest

from kubefathom.actions.files import write_atomically
from kubefathom.errors import InputError


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_private_file_is_private_while_it_is_written(tmp_path):
    def chunks():
        yield from (b"%o" % (draft.stat().st_mode & 0o777) for draft in tmp_path.iterdir())

    write_atomically(tmp_path / "file", chunks(), 0o600)
    assert (tmp_path / "file").read_text() == "600"


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"half"
        raise OSError(28, "No space left on device")

    (tmp_path / "file").write_text("old")
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "file", chunks())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


@pytest.mark.parametrize(("name", "cause"), [(".", "not a regular file"), ("absent/file", "No such file")])
def test_an_unusable_path_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_atomically(tmp_path / name, b"")
