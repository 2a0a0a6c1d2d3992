"""A case's tables: those of its model, and those that say what each factor did."""

from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.design_tests import add_design_tests
from sweepstats.tables.models import COEFFICIENTS, CORRELATIONS, FACTOR_TESTS, GROUP_EFFECTS, VARIANCE


def core_tables(case: Case) -> Tables:
    """The reported model's tables. A formula's tests get those with the design's terms beside them."""
    fit, method = case.fit, case.spec.df
    automatic = fit is case.design
    tables = {
        COEFFICIENTS.name: fit.coefficients(method),
        FACTOR_TESTS.name: fit.factor_tests(method),
        GROUP_EFFECTS.name: fit.group_effects(own=automatic),
        VARIANCE.name: fit.variance(),
        CORRELATIONS.name: fit.correlations(),
    }
    if not automatic and fit.family != "multinomial":
        add_design_tests(case, tables)
    return tables


def answers(case: Case) -> Tables:
    """From the automatic model. Curves and interactions are for the pooled rows only."""
    return case.design.answer_tables(figures=case.subset == "all") if case.design else {}
