"""Nothing is lost when a file or a stream is written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lexground import InputError
from lexground.runtime.files import write_text

PETS = Path(__file__).resolve().parents[2] / "examples" / "pets.tsv"
SOLVE = f"{sys.executable} -m lexground solve {PETS}"
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and devices")


def shell(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


@posix
@pytest.mark.parametrize("redirection", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "log >> log"])
def test_a_log_is_appended_to(redirection, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    assert shell(f"{SOLVE} --csv {redirection}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text().startswith("earlier\nmorpheme,")


@posix
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-", "--csv /dev/full"])
def test_a_full_or_closed_stream_is_one_line(redirection, tmp_path):
    done = shell(f"{SOLVE} {redirection}", tmp_path)
    assert done.returncode == 2 and done.stderr.startswith("lexground: cannot write")
    assert done.stderr.count("\n") == 1


@posix
def test_a_reader_that_has_gone_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(SOLVE.split(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    private, linked, other = (tmp_path / name for name in ("private", "linked", "other"))
    private.touch(0o600)
    linked.touch()
    other.hardlink_to(linked)
    write_text(private, "new")
    write_text(linked, "new")
    assert private.stat().st_mode & 0o777 == 0o600
    assert private.read_text() == other.read_text() == "new"


@posix
@pytest.mark.parametrize("name", ["x" * 300, "loop", "absent/file", "file/below", "a\0b", "."])
def test_a_bad_path_is_bad_input(name, tmp_path, cli):
    Path("loop").symlink_to("loop")
    Path("file").touch()
    with pytest.raises(InputError, match="cannot write") as refusal:
        write_text(name, "text")
    assert str(refusal.value).count("cannot write") == 1
    assert cli("solve", PETS, "--csv", name).exit == 2
