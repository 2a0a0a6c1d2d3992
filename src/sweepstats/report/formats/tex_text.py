"""Any text as LaTeX source that pdflatex prints as it is, with only the fonts of a basic TeX."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

_GREEK = {char: unicodedata.name(char).split()[-1].lower() for char in "αβγδζηθικμνξπρστυχψω"}
_GREEK |= {char: unicodedata.name(char).split()[-1].title() for char in "ΓΔΘΞΠΣΥΦΨΩ"}
_GREEK |= {"ε": "varepsilon", "φ": "varphi", "ς": "varsigma", "λ": "lambda", "Λ": "Lambda"}
_OPERATORS = {"×": "times", "±": "pm", "·": "cdot", "≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq"}
_OPERATORS |= {"→": "rightarrow", "←": "leftarrow", "↑": "uparrow", "↓": "downarrow", "∞": "infty"}
_OPERATORS |= {"÷": "div", "∈": "in", "∂": "partial", "∇": "nabla", "ℓ": "ell", "•": "bullet"}
_LATIN = {
    **{char: rf"\{char}" for char in "#$%&_{}"},
    **{char: rf"\ensuremath{{{char}}}" for char in "<>|"},
    **{char: rf"\ensuremath{{\{name}}}" for char, name in _OPERATORS.items()},
    **{char: rf"{{\fontencoding{{T1}}\selectfont {char}}}" for char in "ÐðÞþĐđŊŋĄąĘęĮįŲų«»„‚"},
    **{char: char for char in "ßÆæØøŒœŁłı¡¿£€§©°†‡–—‘’“”…"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": r"\ensuremath{-}",
    "√": r"\ensuremath{\surd}",
    "\u00a0": "~",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0331",
        "`'^~=u.\"rHvdccb",
        strict=True,
    )
)
_SLOTS = dict(zip("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя", range(32), strict=True))
_SLOTS |= dict(zip("АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", range(65, 91), strict=True))
_SLOTS |= dict(zip("абцдефгхијклмнопчрстувщшыз", range(97, 123), strict=True))
_SLOTS |= {"Ь": 94, "Ъ": 95, "ь": 126, "ъ": 127}
"""Where each letter is in wncyr, the Cyrillic font that comes with the AMS fonts."""
_DRAWN = {
    **{char: rf"\sweepcyrillic{{{slot}}}" for char, slot in _SLOTS.items()},
    **{char: rf"\ensuremath{{\{name}}}" for char, name in _GREEK.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}
_CJK_FONTS = {"gb2312": "gbsn", "shift_jis": "min", "big5": "bsmi", "euc_kr": "mj"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)")


@lru_cache(maxsize=4096)
def escape(words: str) -> str:
    """Letters of other scripts go through `\\sweeptext` of macros.tex, which keeps them searchable."""
    pieces = []
    chars = re.sub(r"[^\S\u00a0]|[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", words))
    for foreign, run in groupby(chars, lambda char: _draw(char, latin=True) is None):
        part = "".join(run)
        pieces.append(_foreign(part) if foreign else "".join(_draw(char, latin=True) or "" for char in part))
    return _LIGATURE.sub("{}", "".join(pieces))


@lru_cache(maxsize=4096)
def _draw(char: str, latin: bool) -> str | None:
    """The source that prints one character, or None when the basic fonts lack it."""
    if char in _LATIN or char.isascii():
        return _LATIN.get(char, char)
    if not latin and char in _DRAWN:
        return _DRAWN[char]
    base, *marks = list(unicodedata.normalize("NFD", char))
    accents = [_ACCENTS.get(mark, "") for mark in marks]
    if len(accents) == 1 and accents[0] and base.isascii():
        letter = r"\i" if base == "i" and accents[0] not in "dcb" else _draw(base, latin)
        return rf"\{accents[0]}{{{letter}}}"
    if accents and all(accents) and not latin and (source := _draw(base, latin)):
        for accent in accents:
            source = rf"\sweepaccent{{\{accent}}}{{{source}}}"
        return source
    simple = unicodedata.normalize("NFKC", char)
    parts = [_draw(part, latin) for part in simple] if simple != char else [None]
    if None in parts:
        return None
    position = unicodedata.decomposition(char).partition(">")[0]
    wrapper = {"<sub": r"\textsubscript", "<super": r"\textsuperscript"}.get(position, "")
    return f"{wrapper}{{{''.join(filter(None, parts))}}}"


def _foreign(words: str) -> str:
    drawing = ""
    for missing, run in groupby(words, lambda char: _draw(char, latin=False) is None):
        part = "".join(run)
        if missing:
            codes = r"\allowbreak".join(f"{{[U+{ord(char):04X}]}}" for char in part)
            drawing += rf"\sweepscript{{{_cjk_font(part)}}}{{{part}}}{{{codes}}}"
        else:
            drawing += "".join(_draw(char, latin=False) or "" for char in part)
    return rf"\sweeptext{{{words}}}{{{words.encode('utf-16-be').hex()}}}{{{drawing}}}"


def _cjk_font(words: str) -> str:
    """The first font of the CJK package whose character set holds all of `words`."""
    if all(unicodedata.east_asian_width(char) in "WF" for char in words):
        for charset, font in _CJK_FONTS.items():
            if words.encode(charset, "ignore").decode(charset) == words:
                return font
    return "none"
