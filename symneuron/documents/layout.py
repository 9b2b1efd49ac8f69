"""Removes from a formula what only arranges it on the page: labels, colours, boxes and display environments."""

import re

from symneuron.documents.formulas import DISPLAYS
from symneuron.documents.macros import argument, option

# How many arguments each command throws away, and whether it keeps one more.
_WRAPPERS = {
    **dict.fromkeys(["label", "tag", "color", "vspace", "phantom", "hphantom", "vphantom", "index"], (1, False)),
    **dict.fromkeys(["footnote", "require", "eqref", "ref", "cite", "marginnote", "kern"], (1, False)),
    **dict.fromkeys(["textcolor", "colorbox", "class", "cssId", "style", "href", "raisebox"], (1, True)),
    **dict.fromkeys(["boxed", "Aboxed", "ensuremath", "smash", "lefteqn", "bbox", "shoveleft", "alert"], (0, True)),
    **dict.fromkeys(["uncover", "only", "visible", "structure"], (0, True)),
    **dict.fromkeys(["shoveright", "mathclap", "mathllap", "mathrlap", "fbox", "mathrel", "mathbin"], (0, True)),
    **dict.fromkeys(["nonumber", "notag", "displaystyle", "textstyle", "scriptstyle", "xspace", "pause"], (0, False)),
    **dict.fromkeys(["qedhere", "allowbreak", "small", "large", "Large", "LARGE", "huge", "Huge", "tiny"], (0, False)),
    **dict.fromkeys(["footnotesize", "normalsize", "scriptsize", "onslide", "relax", "hfill", "qed"], (0, False)),
}
_WRAPPER = re.compile(rf"\\({'|'.join(_WRAPPERS)})(?![A-Za-z])\*?(?:<[^<>]{{1,20}}>)?|\\\\|(?<![\\\d])(?<!\d )%.*")
_COLUMNS = r"(?:\s*\[[tbc]\])?\s*\{(?:[^{}]|\{[^{}]*\})*\}"
_DISPLAY = re.compile(
    rf"\\begin\s*\{{align(?:ed)?at\*?\}}{_COLUMNS}|\\(?:begin|end)\s*\{{(?:{DISPLAYS}|alignedat)\*?\}}"
)
_BRACED_ARRAY = re.compile(
    rf"\\left\s*\\(?:\{{|lbrace)\s*\\begin\s*\{{(?:array\}}{_COLUMNS}|matrix\}}|aligned\}})"
    r"((?:(?!\\begin|\\end).)*)\\end\s*\{\w+\}\s*\\right\s*\.",
    re.DOTALL,
)
_WHOLE_ARRAY = re.compile(rf"\s*\\begin\s*\{{array\}}{_COLUMNS}(.*=.*)\\end\s*\{{array\}}[\s.,]*\Z", re.DOTALL)
_BROKEN_BRACKET = re.compile(r"\\right\s*\.(?=\s*\\\\)(?P<between>[^()\[\]]{0,80}?)\\left\s*\.")
_ROW_BREAK = re.compile(r"\\\\\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?|\\(?:newline|cr)\b")
_SPACE = re.compile(r"\\hspace\*?\s*\{\s*(?P<narrow>-|[0-4](?:\.\d+)?\s*(?:pt|mu))?[^{}]{0,40}\}")


def without_layout(formula: str) -> str:
    """The formula with its rows and columns still marked, on as many lines."""
    if "\\" not in formula:
        return formula
    text = _SPACE.sub(lambda space: " " if space["narrow"] else "\\quad ", _ROW_BREAK.sub(r"\\\\ ", formula))
    text = _unwrapped(text)
    if "\\begin" in text:
        text = _BRACED_ARRAY.sub(lambda match: f"\\begin{{cases}}{match[1]}\\end{{cases}}", text)
        text = _DISPLAY.sub(" ", _BROKEN_BRACKET.sub(r"\g<between>", text))
        if whole := _WHOLE_ARRAY.match(text):
            text = "\n" * text.count("\n", 0, whole.start(1)) + whole[1]
    start = len(text) - len(text.lstrip())
    if text.startswith("{", start) and "\\over" not in text:
        inside, end = argument(text, start)
        if not text[end:].strip():
            return text[:start] + inside
    return text


def _unwrapped(text: str, depth: int = 0) -> str:
    parts, done, position = [], 0, 0
    while match := _WRAPPER.search(text, position):
        position, kept = match.end(), ""
        if match[0] == "\\\\":
            continue
        dropped, keeps = _WRAPPERS.get(match[1], (0, False))
        if dropped or match[1] in ("smash", "bbox"):
            position = option(text, position)[1]
        for _ in range(dropped):
            position = argument(text, position)[1]
        if keeps:
            kept, position = argument(text, position)
            kept = _unwrapped(kept, depth + 1) if depth < 20 else kept
            # An argument of _ or \frac needs its braces. Elsewhere they would hide a relation, and group nothing.
            if _is_argument(text[max(0, match.start() - 20) : match.start()]):
                kept = f"{{{kept}}}"
        lost = text.count("\n", match.start(), position) - kept.count("\n")
        parts += [text[done : match.start()], " ", kept, "\n" * lost + " "]
        done = position
    return "".join([*parts, text[done:]])


def _is_argument(before: str) -> bool:
    return bool(re.search(r"(?:[_^]|\\(?:[dt]?frac|sqrt|hat|widehat|bar|tilde))\s*\Z", before))
