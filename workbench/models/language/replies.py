"""Cutting a chat model's reply down to one clean sentence."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.models.language.configuration import MAX_TOKENS
from workbench.models.language.protocol import Candidate
from workbench.proofs.words import WORD

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
# Emphasis, code, tags, chat templates' tokens and the prompts' markers.
_MARKUP = re.compile(r"\*\*|`|</?[A-Za-z|][^\s<>]*>|\[/?(?:AND|ENTAIL|INST)\]")
_AND = re.compile(r"\.? ?\[AND\]")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
_NOT_THE_ANSWER = re.compile(r"```|#+ |(?:sure|certainly|of course|okay)\W*$|.*:\W*$", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"""(?: (?:[-*•>]|\d[.)])\s
          | (?:sure|certainly|of\ course|okay|therefore|thus|hence|so)[,!]
          | here(?:\ is|['’]s)\ [^:]*:
          | (?:the\ )?(?:new\ |missing\ )?(?:conclusion|answer|question|statement|sentence|premise)(?:\ is)?:
          | (?:we\ can\ conclude|it\ follows|the\ (?:conclusion|missing\ premise)\ is)\ that\b
          | \s
        )*""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED = re.compile(r"""["“]([^"“”]*)(?:["”]\.?)?|'([^']*)'\.?|\*([^*]*)\*\.?""")
_STOP = re.compile(r"""(?<!\S)(?P<word>\S+[.!?])["”')]?(?= (?P<next>\S\w*))""")
_ABBREVIATION = re.compile(r"\W*(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|(?:[A-Za-z]\.)+[A-Za-z])\.")


class _Opening(NamedTuple):
    text: str  # a line's first sentence
    is_echo: bool  # some models repeat lines of the prompt before they answer


def is_plain(text: str) -> bool:
    """Whether `text` is free of what a model would read, or `first_sentence` would remove, as markup."""
    return not _MARKUP.search(text)


def first_sentence(reply: str, prompt: str, finished: bool = True) -> str:
    """The sentence that answers `prompt`, or "". In a reply that is not `finished`, it must be seen to end."""
    sentences = sorted(_line_openings(reply, prompt, finished), key=lambda opening: opening.is_echo)
    return sentences[0].text if sentences else ""


def has_answered(reply_so_far: str, prompt: str) -> bool:
    return any(not opening.is_echo for opening in _line_openings(reply_so_far, prompt, finished=False))


def usable(candidates: Iterable[Candidate], model: str, max_tokens: int) -> list[Candidate]:
    if kept := [candidate for candidate in candidates if candidate.text]:
        return kept
    raise WorkbenchError(
        f"The model {model} wrote no whole sentence within {max_tokens} tokens. If it thinks first, raise {MAX_TOKENS}."
    )


def _line_openings(reply: str, prompt: str, finished: bool) -> Iterator[_Opening]:
    if prompt.rstrip().endswith("<think>"):  # some chat templates open the thoughts themselves
        reply = f"<think>{reply}"
    lines = [line.strip() for line in _NOT_TEXT.sub("", _THOUGHTS.sub("", reply)).split("\n")]
    for number, line in enumerate(lines, 1):
        if _NOT_THE_ANSWER.match(line):
            continue
        answer = _AND.sub(" and", line.removesuffix("[ENTAIL]").rpartition("[ENTAIL]")[2])
        text = _unwrapped(" ".join(_MARKUP.sub("", answer).split()))
        end = next((stop.end() for stop in _STOP.finditer(text) if not _is_abbreviation(stop, prompt)), None)
        if WORD.search(sentence := _unwrapped(text[:end])) and (end or finished or number < len(lines)):
            yield _Opening(sentence, is_echo=f"\n{line}" in f"\n{prompt}")


def _unwrapped(text: str) -> str:
    text = _LEAD_IN.sub("", text, count=1)
    quoted = _QUOTED.fullmatch(text)
    return "".join(quoted.groups("")).strip() if quoted else text


def _is_abbreviation(stop: re.Match[str], prompt: str) -> bool:
    """Beyond a few titles, the prompt shows which of the user's words carry a full stop in mid-sentence."""
    word, following = re.escape(stop["word"]), re.escape(stop["next"])
    return bool(
        _ABBREVIATION.fullmatch(stop["word"])
        or (stop.string[0].isupper() and stop["next"].islower())
        or re.search(rf"(?<!\w){word} (?:[a-z\d]|{following})", prompt)
    )
