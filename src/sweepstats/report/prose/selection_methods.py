"""The paper's methods for the leaderboard, the tuned comparisons and the surrogate."""

from math import isfinite

from sweepstats.report import labels
from sweepstats.report.document import Text, Words, join, say
from sweepstats.report.prose.references import cite
from sweepstats.tables.results import Results
from sweepstats.tables.selection import BEST, METHODS, TUNING_CURVES
from sweepstats.tables.surrogate import IMPORTANCE


def selection(analysis: Results) -> Text:
    best, (one, many) = analysis.records(BEST), labels.group_noun(analysis)
    sentences: list[Words] = []
    if best:
        mean = f"least-squares mean over the {many}" if analysis.own_roles.groups else "mean score"
        scaled = (
            f", with each {one} put on the scale of an average one" if any(r.rescaled for r in best) else ""
        )
        sentences.append(f"Configurations are ranked by their {mean}{scaled}.")
    if bases := list(dict.fromkeys(row.basis for row in best if row.noise)):
        template = (
            "Those not clearly worse than the best are found by multiple comparisons with the best "
            "{}. The best "
            "one's score is corrected for having been picked, by {}, and its interval uses the zoom "
            "correction {}."
        )
        basis = ", or by ".join(bases[:2])
        sentences.append(say(template, cite("hsu1984constrained"), basis, cite("zrnic2024flexible")))
    if tuned := analysis.records(METHODS):
        template = "Methods are compared by their expected best score after an equal number of tries {}."
        sentences.append(say(template, cite("dodge2019show")))
        if any(isfinite(row.iqm) for row in tuned):
            sentences.append(say("We also give their interquartile means {}.", cite("agarwal2021precipice")))
        if analysis.values(TUNING_CURVES, "method"):
            sentences.append(say("Tuning curves have simultaneous bands {}.", cite("lourie2024confidence")))
    if analysis.values(IMPORTANCE, "term"):
        template = (
            "Good values and importance come from a Gaussian process with a Matérn 3/2 ANOVA kernel "
            "{}, fitted "
            "to the normal scores of the configurations; importance is its functional ANOVA {}."
        )
        sentences.append(say(template, cite("durrande2013anova"), cite("hutter2014importance")))
    return join(sentences)
