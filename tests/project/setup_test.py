"""Runs the real ci/setup as on an arm64 machine, with stand-ins for Debian's tools."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CI = Path(__file__).resolve().parents[2] / "ci"
CROSS_COMPILER = "g++-aarch64-linux-gnu"


def apt_calls(installed: list[str]) -> str:
    """Each entry is a package and what it provides, as dpkg-query would print them."""
    with tempfile.TemporaryDirectory() as folder:
        tools = Path(folder)
        (tools / "listing").write_text("".join(f"installed {entry}\n" for entry in installed))
        (tools / "calls").touch()
        for name, body in {
            "dpkg-query": 'case $3 in *Provides*) cat "$here/listing" ;; *) cut -d, -f1 "$here/listing" ;; esac',
            "apt-get": 'echo "$@" >>"$here/calls"',
            "uname": "echo aarch64",
            "sudo": 'exec "$@"',
        }.items():
            (tools / name).write_text(f'#!/bin/sh\nhere=$(dirname "$0")\n{body}\n')
            (tools / name).chmod(0o755)
        path = f"{tools}:{os.environ['PATH']}"
        subprocess.run([CI / "setup"], env={**os.environ, "PATH": path}, check=True, capture_output=True)
        return (tools / "calls").read_text()


class Setup(unittest.TestCase):
    others = [f"{name}, " for name in (CI / "packages.txt").read_text().split() if name not in ("g++", CROSS_COMPILER)]

    def test_a_package_that_another_provides_is_not_missing(self) -> None:
        self.assertEqual(apt_calls([*self.others, f"g++, c++-compiler, {CROSS_COMPILER} (= 4:12.2.0-3)"]), "")

    def test_only_what_is_missing_is_installed(self) -> None:
        self.assertEqual(
            apt_calls([*self.others, "g++, c++-compiler"]),
            f"-qq update\n-qq install --no-install-recommends {CROSS_COMPILER}\n",
        )


if __name__ == "__main__":
    unittest.main()
