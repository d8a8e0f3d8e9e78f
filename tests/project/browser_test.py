"""Opens the audit's page in headless Chromium, through a frame that clicks on it and notes what is then laid out."""

import html
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.render import as_page
from sample_report import MARKUP, sample_report

# The page's own policy against scripts is taken out, so that only its escaping keeps them from running.
FRAME = """<!DOCTYPE html><meta charset="utf-8"><iframe width="800" height="800" src="report.html"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, graph = page.querySelector("#orders svg");
  const seen = {title: page.title, top: page.querySelector("h1").getBoundingClientRect().top,
                graph_at_first: graph.checkVisibility()};
  for (const summary of page.querySelectorAll("#orders summary")) summary.click();
  Object.assign(seen, {graph: graph.checkVisibility() && graph.clientHeight > 50, text: page.body.innerText,
                       states: page.querySelector("#states svg").textContent, images: page.images.length,
                       overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth});
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""
CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom""".split()


class Browser(unittest.TestCase):
    def test_the_page_shows_its_verdict_first_and_a_graph_on_a_click(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="audit page ")))
        page = re.sub("<meta http-equiv.*", "", as_page(sample_report()))
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "frame.html").write_text(FRAME)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [*CHROMIUM, *as_root, f"--user-data-dir={folder}/profile", (folder / "frame.html").as_uri()]
        dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout
        seen = json.loads(html.unescape(dom.partition("<pre>")[2].partition("</pre>")[0]))

        self.assertEqual((seen["title"], seen["images"]), ("PASS: fencepost audit", 0))
        self.assertLess(seen["top"], 50)
        self.assertEqual((seen["graph_at_first"], seen["graph"], seen["overflow"]), (False, True, 0))
        self.assertIn(f"// {MARKUP}", seen["text"])
        self.assertRegex(seen["states"], r"(?s)Idle.*Mark")


if __name__ == "__main__":
    unittest.main()
