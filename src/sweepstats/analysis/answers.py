"""A case's tables: those of its model, and those that say what each factor did."""

from sweepstats.analysis.automatic.curves import curve_tables, leftovers
from sweepstats.analysis.automatic.interactions import interaction_tables
from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.design_tests import add_design_tests
from sweepstats.tables.answers import CONTRASTS, EFFECTS, GROUP_TESTS, MARGINAL_MEANS, MODEL_TERMS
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
    if (design := case.design) is None:
        return {}
    tables = {
        MODEL_TERMS.name: design.model_terms(),
        EFFECTS.name: design.effects(),
        MARGINAL_MEANS.name: design.marginal_means(),
        CONTRASTS.name: design.contrasts(),
        GROUP_TESTS.name: design.group_tests(),
    }
    if case.subset == "all":
        left = leftovers(design.margins)
        tables |= curve_tables(design.margins, left) | interaction_tables(design, left)
    return tables
