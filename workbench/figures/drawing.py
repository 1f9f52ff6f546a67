"""Graphviz source into pictures, with users' text kept as text."""

import re
from collections.abc import Iterable
from threading import Lock

import graphviz
import pygraphviz

_graphviz = Lock()  # the library keeps global state


def draw(source: str, format_name: str) -> bytes:
    with _graphviz:
        return pygraphviz.AGraph(string=source).draw(format=format_name, prog="dot")


def inline_svg(source: str) -> str:
    svg = draw(source, "svg").decode()
    # Titles would show internal ids as tooltips.
    return re.sub(r"<title>[^<]*</title>\n?", "", svg[svg.index("<svg") :])


def label_of(lines: Iterable[str]) -> str:
    # Graphviz reads entities in plain labels too, so a literal `&amp;` needs its `&` escaped.
    return graphviz.nohtml(r"\n".join(graphviz.escape(line.replace("&", "&amp;")) for line in lines))
