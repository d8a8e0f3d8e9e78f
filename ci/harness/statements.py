"""The statements of a C++ file, without their comments and layout, so that two versions can be compared."""

import re
from dataclasses import dataclass
from typing import Iterator

from pygments.lexers.c_cpp import CppLexer
from pygments.token import Comment, String

_ORDER = re.compile(r"\bmemory_order(?:_|::)(relaxed|consume|acquire|release|acq_rel|seq_cst)\b")
_OPERATION = re.compile(
    r"(?:\.|->)(?:load|store|exchange|fetch_\w+|compare_exchange_\w+|test_and_set)\(|\batomic_\w+\(|\bmemory_order"
)


@dataclass(frozen=True)
class Statement:
    first_line: int
    last_line: int
    text: str

    @property
    def code(self) -> str:
        """The same for any layout."""
        return re.sub(r"(?<!\w) | (?!\w)", "", self.text)

    @property
    def orders(self) -> list[str]:
        return _ORDER.findall(self.code)

    @property
    def shape(self) -> str:
        """The same for any orders, written or left to the default."""
        return re.sub(rf",?(?:std::)?{_ORDER.pattern}", "", self.code)

    @property
    def looks_atomic(self) -> bool:
        return _OPERATION.search(self.code) is not None


def statements(source: str) -> Iterator[Statement]:
    line, first, words = 1, 0, ""
    for kind, text in CppLexer(stripnl=False).get_tokens(source):
        is_directive = kind in Comment.Preproc or kind in Comment.PreprocFile
        is_blank = text.isspace() or (kind in Comment and not is_directive)
        words += " " if is_blank else text
        first = first or (0 if is_blank else line)
        ends = text == "\n" if is_directive else text in (";", "{", "}") and kind not in String
        if ends and first:
            yield Statement(first, line, " ".join(words.split()))
            first, words = 0, ""
        line += text.count("\n")
    if first:
        yield Statement(first, line, " ".join(words.split()))
