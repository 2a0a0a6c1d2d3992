"""How a column's name is written in an expression or a formula."""

import re

# \w leaves out the combining marks that many scripts need.
NAME = r"(?:[^\W\d]|\.(?!\d))[\w.\u0300-\u1fff]*"
OPERATOR_WORDS = frozenset({"and", "or", "not", "in", "is"})
TRUE_WORDS = frozenset({"True", "TRUE", "true"})
FALSE_WORDS = frozenset({"False", "FALSE", "false"})
MISSING_WORDS = frozenset({"NA", "None", "NULL"})
_RESERVED = OPERATOR_WORDS | TRUE_WORDS | FALSE_WORDS | MISSING_WORDS | {"."}


def quote(name: str) -> str:
    """The name as a formula needs it: in back-ticks unless it is a plain word."""
    return name if re.fullmatch(NAME, name) and name not in _RESERVED else enclose(name, "`")


def enclose(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark
