"""The manual's examples do what it shows."""

import re
import unittest
from pathlib import Path

from fencepost_command import VERIFIED, VIOLATION, main, run

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "docs" / "examples"


def without_times(text: str) -> str:
    return re.sub(r"in [\d.]+ s", "", text)


class Manual(unittest.TestCase):
    def test_the_readme_shows_the_real_counterexample(self) -> None:
        readme = (ROOT / "README.md").read_text()
        self.assertIn((EXAMPLES / "publish.cpp").read_text(), readme)
        result = run("check", "--jobs", "1", "publish.cpp", cwd=EXAMPLES)
        self.assertEqual(result.returncode, VIOLATION)
        self.assertIn(without_times(result.stdout), without_times(readme))

    def test_a_token_of_the_first_format_still_replays(self) -> None:
        result = run("check", "publish.cpp", "--replay", "fp1-eJxjYGBgYGQAEYwsDAAAJQAI", cwd=EXAMPLES)
        self.assertEqual(result.returncode, VIOLATION)
        self.assertIn("stale, misses the newer 42", result.stdout)

    def test_the_embedding_example_is_verified(self) -> None:
        self.assertIn((EXAMPLES / "embed.cpp").read_text(), (ROOT / "docs" / "embedding.md").read_text())
        result = run("check", "embed.cpp", "--", "-I", ROOT / "core", cwd=EXAMPLES)
        self.assertEqual(result.returncode, VERIFIED, result.stdout + result.stderr)


if __name__ == "__main__":
    main("the manual's examples")
