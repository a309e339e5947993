"""Reads HTML as plain paragraphs."""

import re
from typing import Any

from ajar.house.decoding import decoded
from ajar.house.errors import AjarError

_UNREAD = ("head", "script", "style", "template", "noscript", "svg", "nav", "button", "select")
_BLOCKS = "p div h1 h2 h3 h4 h5 h6 blockquote pre section article table ul ol dl hr figcaption"
_BREAKS = {
    **dict.fromkeys(_BLOCKS.split(), "\n\n"),
    **dict.fromkeys(("br", "li", "tr", "dt", "dd"), "\n"),
    **dict.fromkeys(("td", "th"), " "),
}
_DECLARED = re.compile(rb"<(?:meta|\?xml)[^>]*(?:charset|encoding)=[\"']?([\w-]+)", re.I)
# XHTML may write <title/> or <script/>, which HTML takes for a start with no end.
_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.I)


def parse(data: bytes, label: str = "") -> Any:
    """An lxml tree. `label` is the encoding that a server gave."""
    from lxml import html

    declared = _DECLARED.search(data[:4096])
    if (text := decoded(data, label or (declared[1].decode() if declared else ""))) is None:
        raise AjarError("It is not text. Save it again as UTF-8.")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    return html.document_fromstring(f"{_CLOSED.sub('', text)}<p></p>".encode(), parser)


def prose(page: Any) -> str:
    """All that a reader would read. Unlike an article's extraction, it never drops a paragraph."""
    from lxml import etree

    pieces, verbatim = [], 0
    walk = etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        if starts and element.tag in _UNREAD:
            walk.skip_subtree()
            continue
        verbatim += (element.tag == "pre") * (1 if starts else -1)
        if starts or _BREAKS.get(element.tag) != "\n":
            pieces.append(_BREAKS.get(element.tag, ""))
        text = (element.text if starts else element.tail) or ""
        pieces.append(text if verbatim else re.sub(r"\s+", " ", text))
    return "".join(pieces)
