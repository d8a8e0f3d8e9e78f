"""A report as an HTML page, as Markdown and as text. Whatever came from a file or a test is escaped."""

import re
import subprocess
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.c_cpp import CppLexer

from .report import Report


def _highlighted_lines(source: str) -> list[Markup]:
    """The formatter escapes the text, and closes its tags at the end of each line."""
    html = highlight(source, CppLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[:-1]]


@cache
def _drawing(dot: str) -> Markup:
    """Graphviz escapes its labels. Its ids would repeat from one graph to the next."""
    try:
        svg = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, encoding="utf-8", check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        return Markup("<p>Graphviz could not draw this graph: {}</p>").format(error)
    return Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))


def _markdown_text(text: object) -> str:
    """In a pull request, a word with @ or # would notify someone or become a link, even if escaped."""

    def escape(match: re.Match[str]) -> str:
        return _markdown_code(match[1].replace("|", "¦")) if match[1] else f"\\{match[0]}"

    return re.sub(r"(\S*(?:[@#]|://|www\.)\S*)|[\\`*\[\]<>&|~$!]|(?<![^\W_])_|_(?![^\W_])", escape, _one_line(text))


def _markdown_code(text: object) -> str:
    """Not for a table, where a bar would end the cell."""
    ticks = "`" * (max(map(len, re.findall("`+", str(text))), default=0) + 1)
    return f"{ticks}{_one_line(text)}{ticks}" if len(ticks) == 1 else f"{ticks} {_one_line(text)} {ticks}"


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def _render(template: str, report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=template.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "highlighted_lines": _highlighted_lines,
        "drawing": _drawing,
        "text": _markdown_text,
        "code": _markdown_code,
    }
    return environment.get_template(template).render(report=report)


def as_page(report: Report) -> str:
    return _render("report.html", report)


def as_summary(report: Report) -> str:
    return _render("summary.md", report)


def changes_as_text(report: Report) -> str:
    return _render("changes.txt", report) if report.changes else ""
