"""What the draws say about each parameter, and whether they can be trusted (Vehtari et al., 2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sweepstats.arrays import Floats
from sweepstats.tables.families import POSTERIOR, SAMPLING
from sweepstats.tables.verdicts import CONFIDENCE
from sweepstats.wording import count

MOST_R_HAT, LEAST_ESS = 1.01, 400
TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    prior: str
    draws: Floats
    """(chains, draws)"""


def posterior_table(parameters: Sequence[Parameter]) -> pd.DataFrame:
    rows = []
    for parameter in parameters:
        draws = parameter.draws
        ends = np.quantile(draws, [*TAILS, 0.25, 0.75])
        rows.append(
            {"parameter": parameter.name, "kind": parameter.kind, "prior": parameter.prior}
            | {"estimate": draws.mean(), "std_dev": draws.std(ddof=1)}
            | {"positive": np.mean(draws > 0) if parameter.kind in ("coefficient", "correlation") else np.nan}
            | dict(zip(("conf_low", "conf_high", "inner_low", "inner_high"), ends, strict=True))
            | mixing(draws)
        )
    return POSTERIOR.frame(rows)


def mixing(draws: Floats) -> dict[str, float]:
    """Split R-hat and effective sample sizes of draws (chains, draws), on ranks to allow heavy tails."""
    from numpyro.diagnostics import effective_sample_size, gelman_rubin

    half = draws.shape[1] // 2
    split = np.vstack([draws[:, :half], draws[:, -half:]])
    bulk, folded = _normal_scores(split), _normal_scores(np.abs(split - np.median(split)))
    with np.errstate(all="ignore"):
        tails = [effective_sample_size(1.0 * (split <= end)) for end in np.quantile(split, [0.05, 0.95])]
        r_hat, sizes = (
            np.max([gelman_rubin(bulk), gelman_rubin(folded)]),
            [effective_sample_size(bulk), *tails],
        )
    # Draws that alternate about their mean can put the estimate at any size, or below zero.
    most = split.size * np.log10(split.size)
    sizes = [most if size < 0 else np.minimum(size, most) for size in sizes]
    return {"r_hat": float(r_hat), "ess": float(sizes[0]), "ess_tail": float(np.min(sizes[1:]))}


def sampling_table(posterior: pd.DataFrame, diverging: Floats) -> pd.DataFrame:
    r_hat, ess = posterior["r_hat"].max(skipna=False), np.min(posterior[["ess", "ess_tail"]].to_numpy())
    divergences, faults = int(diverging.sum()), []
    if not r_hat <= MOST_R_HAT:
        faults.append(f"The chains disagree (R-hat {r_hat:.3f}): raise `warmup` and `draws`.")
    elif not ess >= LEAST_ESS:
        faults.append(f"The draws are worth only {ess:.0f} independent ones: raise `draws`.")
    if divergences:
        faults.append(f"The sampler had {count(divergences, 'divergence')}: set `target_accept` nearer to 1.")
    fine = f"The chains agree (R-hat at most {r_hat:.3f}), with no divergences."
    row = dict(zip(("chains", "draws"), diverging.shape, strict=True))
    message = " ".join(["Do not rely on this posterior yet.", *faults]) if faults else fine
    return SAMPLING.frame(
        [
            row
            | {
                "divergences": divergences,
                "r_hat": r_hat,
                "ess": ess,
                "trusted": not faults,
                "message": message,
            }
        ]
    )


def _normal_scores(draws: Floats) -> Floats:
    ranks = pd.Series(draws.ravel()).rank().to_numpy()
    return ndtri((ranks - 3 / 8) / (draws.size + 1 / 4)).reshape(draws.shape)
