"""./dev gets micromamba where there is none, and only the very file that it expects."""
import hashlib

import pytest

from harness import ROOT, run

STAND_IN = b"#!/bin/sh\necho stand-in\n"


def fetch(folder, checksum):
    script = f"""source {ROOT}/cmake/fetch.sh
        PATH=$PWD/tools
        release=releases/$MICROMAMBA_VERSION
        mkdir -p $release && mv stand-in $release/micromamba-$(conda_platform)
        micromamba_sha256() {{ echo {checksum}; }}
        need_micromamba && micromamba"""
    return run(["bash", "-c", script], cwd=folder,
               env={"HOME": folder, "MICROMAMBA_RELEASES": (folder / "releases").as_uri()})


@pytest.fixture
def folder(tmp_path):
    """It has a PATH without micromamba."""
    (tmp_path / "stand-in").write_bytes(STAND_IN)
    (tmp_path / "tools").mkdir()
    for tool in ("chmod", "curl", "mkdir", "mv", "rm", "sed", "sha256sum", "uname"):
        (tmp_path / "tools" / tool).symlink_to(f"/usr/bin/{tool}")
    return tmp_path


def test_it_is_fetched_once(folder):
    first, second = (fetch(folder, hashlib.sha256(STAND_IN).hexdigest()) for _ in range(2))
    assert first.stdout == second.stdout == "stand-in\n", first.stderr
    assert "getting" in first.stderr and "getting" not in second.stderr


def test_another_file_is_refused(folder):
    outcome = fetch(folder, "0" * 64)
    assert (outcome.status, outcome.stdout) == (1, "") and "could not get" in outcome.stderr
    assert not [path for path in (folder / ".cache").rglob("*") if path.is_file()]
