import os
import shutil
import subprocess
import sys

import pytest

from workbench import WorkbenchError
from workbench.data import bank
from workbench.data.download import checksums, install, visitors_may_install


@pytest.fixture(autouse=True)
def target(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "bank"))
    return tmp_path / "bank"


def test_installs_from_a_server_once(upstream, upstream_checksums, serve_folder):
    url, asked = serve_folder(upstream)
    assert install(url, upstream_checksums) == install(url, upstream_checksums) == []
    assert len(asked) == len(upstream_checksums)
    assert len(bank.load_split("train", 2)) == 24


def test_a_bad_file_installs_nothing_and_a_retry_fetches_only_it(
    upstream, upstream_checksums, serve_folder, tmp_path, target
):
    mirror = shutil.copytree(upstream, tmp_path / "mirror")
    last = list(upstream_checksums)[-1]
    (mirror / last).write_text("tampered")
    url, asked = serve_folder(mirror)
    with pytest.raises(WorkbenchError, match="wrong checksum"):
        install(url, upstream_checksums)
    assert not target.exists()
    shutil.copy(upstream / last, mirror / last)
    asked.clear()
    install(url, upstream_checksums)
    assert asked == [f"/{last}"]
    assert bank.is_installed()


def test_only_the_test_split_may_be_absent(upstream, upstream_checksums, target):
    with pytest.raises(WorkbenchError, match=r"has no data/other\.jsonl"):
        install(str(upstream), upstream_checksums | {"data/other.jsonl": "0"})
    assert not target.exists()
    held_back = bank.split_file("test", 1)
    assert install(str(upstream), upstream_checksums | {held_back: "0"}) == [held_back]
    assert install(str(upstream), upstream_checksums | {held_back: "0"}) == [held_back]


def test_repairs_a_folder_and_keeps_the_users_files(upstream, upstream_checksums, target):
    install(str(upstream), upstream_checksums)
    (target / "notes.txt").write_text("mine")
    (target / bank.WORLDTREE).write_text("damaged")
    install(str(upstream), upstream_checksums)
    assert (target / "notes.txt").read_text() == "mine"
    assert "a bus is a kind of vehicle / machine" in bank.load_worldtree()


def test_a_source_that_is_not_there_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match="neither a folder nor"):
        install(str(tmp_path / "nowhere"))


def test_the_real_files_match_their_checksums(real_bank, target, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DATA", str(target))
    assert set(install(str(real_bank))) < set(checksums())
    assert [len(bank.load_split(split, 2)) for split in ("train", "dev")] == [1313, 187]


def test_a_killed_download_resumes(upstream, upstream_checksums, serve_folder, tmp_path, target):
    *earlier, last = upstream_checksums
    mirror = shutil.copytree(upstream, tmp_path / "mirror")
    (mirror / last).unlink()
    os.mkfifo(mirror / last)  # the server blocks on opening it
    code = f"from workbench.data.download import install; install({serve_folder(mirror)[0]!r}, {upstream_checksums!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as download, (mirror / last).open("wb"):
        download.kill()
        download.wait()
    assert not target.exists()
    cut_short = target.with_name("bank.partial") / earlier[0]
    cut_short.write_bytes(cut_short.read_bytes()[:10])
    url, asked = serve_folder(upstream)
    install(url, upstream_checksums)
    assert asked == [f"/{earlier[0]}", f"/{last}"]
    assert bank.is_installed()


def test_visitors_may_not_install_on_a_public_host(monkeypatch):
    assert visitors_may_install()
    monkeypatch.setenv("SPACE_ID", "owner/name")
    assert not visitors_may_install()
