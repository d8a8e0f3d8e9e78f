"""Scratch copies of a source tree, to edit and to check."""

import re
import shutil
import subprocess
from pathlib import Path

from fencepost_command import new_folder

OWN_TREE = Path(__file__).resolve().parent / "jdk"


class Tree:
    def __init__(self, original: Path = OWN_TREE, parts: tuple[str, ...] = (".",)) -> None:
        self.root = new_folder() / "a jdk"
        for part in parts:
            shutil.copytree(original / "src/hotspot" / part, self.root / "src/hotspot" / part)

    def file(self, name: str) -> Path:
        (found,) = self.root.rglob(name)
        return found

    def edit(self, name: str, pattern: str, replacement: str, after: str = "") -> int:
        """Replaces the first match that follows the text `after`, and returns its line."""
        file = self.file(name)
        text = file.read_text()
        match = re.compile(pattern).search(text, text.index(after))
        assert match, f"{name} has no {pattern}"
        file.write_text(text[: match.start()] + match.expand(replacement) + text[match.end() :])
        return text.count("\n", 0, match.start()) + 1

    def git(self, *words: str) -> None:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *words], cwd=self.root, check=True, capture_output=True)

    def commit(self) -> "Tree":
        self.git("init")
        self.git("add", "--all")
        self.git("commit", "--message=Change")
        return self
