"""What one name or call in a formula asks for: numbers, a polynomial, or labels with a reference."""

from dataclasses import dataclass, replace
from functools import lru_cache

from sweepstats.errors import SweepError
from sweepstats.formula.evaluation import check_functions
from sweepstats.formula.functions import arguments
from sweepstats.formula.syntax import Node
from sweepstats.formula.writing import write

MAX_DEGREE = 10
_LABELLERS = {
    "factor": ("x", "levels"),
    "as.factor": ("x",),
    "relevel": ("x", "ref"),
    "C": ("x", "contrast", "ref", "base", "levels"),
}
_TREATMENT, _SUM = ("Treatment", "treatment", "contr.treatment"), ("Sum", "sum", "contr.sum")


@dataclass(frozen=True)
class Variable:
    expression: Node
    categorical: bool = False
    """Treat numbers as labels. Labels and truths are categorical anyway."""
    reference: Node | None = None
    levels: tuple[Node, ...] = ()
    sum_to_zero: bool = False
    degree: int = 0
    raw: bool = False


@lru_cache(maxsize=4096)
def variable(node: Node) -> Variable:
    if node.calls(*_LABELLERS):
        return _labelled(node)
    if node.calls("poly"):
        return _polynomial(node)
    check_functions(node)
    return Variable(node)


def _labelled(node: Node) -> Variable:
    given = arguments(node, _LABELLERS[node.text])
    inner = variable(given["x"])
    if inner.degree:
        raise SweepError(f'In "{write(node)}": a polynomial cannot be categorical. Remove one of the two.')
    reference = given.get("ref") or given.get("base") or inner.reference
    contrast = given.get("contrast")
    if contrast is not None and contrast.calls(*_TREATMENT) and contrast.parts:
        reference = contrast.parts[0].parts[0] if contrast.parts[0].kind == "keyword" else contrast.parts[0]
    elif contrast is not None and contrast.text not in _TREATMENT + _SUM:
        raise SweepError(
            f'In "{write(node)}": "{write(contrast)}" is not a coding that can be used here. '
            'Write C(x, ref="label") to choose the reference, or C(x, sum) to compare with the mean.'
        )
    levels = inner.levels
    if "levels" in given:
        levels = given["levels"].parts if given["levels"].kind == "list" else (given["levels"],)
    for level in (*levels, *([reference] if reference else [])):
        check_functions(level)
        if level.columns:
            raise SweepError(f'In "{write(node)}": a level goes in quotes, as in "{level.columns[0]}".')
    sum_to_zero = inner.sum_to_zero if contrast is None else contrast.text in _SUM
    return replace(inner, categorical=True, reference=reference, levels=levels, sum_to_zero=sum_to_zero)


def _polynomial(node: Node) -> Variable:
    given = arguments(node, ("x", "degree", "raw"))
    degree, raw = given.get("degree", Node("number", "1")), given.get("raw", Node("truth", "FALSE"))
    if degree.kind != "number" or degree.text not in map(str, range(1, MAX_DEGREE + 1)):
        raise SweepError(f'In "{write(node)}": the degree must be a whole number from 1 to {MAX_DEGREE}.')
    if raw.kind != "truth" and raw.text not in ("T", "F"):
        raise SweepError(f'In "{write(node)}": raw must be TRUE or FALSE.')
    check_functions(given["x"])
    return Variable(given["x"], degree=int(degree.text), raw=raw.text.startswith("T"))
