"""Small seeded designs, and the same algebra done slowly with n x n matrices."""

from dataclasses import dataclass

import numpy as np

from sweepstats.models.mixed import RandomTerm, solve


def term(codes, *columns):
    codes = np.unique(codes, return_inverse=True)[1]
    return RandomTerm(codes, codes.max() + 1, np.column_stack(columns or [np.ones(len(codes))]))


@dataclass(frozen=True)
class Design:
    x: np.ndarray
    terms: list
    y: np.ndarray
    weights: np.ndarray | None = None

    def solve(self, **options):
        return solve(self.x, self.terms, self.y, self.weights, **options)

    def random_covariance(self, covariances):
        parts = zip(self.terms, covariances, strict=True)
        return sum((t.codes[:, None] == t.codes) * (t.values @ g @ t.values.T) for t, g in parts)

    def covariance(self, covariances, sigma=1.0):
        noise = np.ones(len(self.y)) if self.weights is None else 1 / self.weights
        return self.random_covariance(covariances) + np.diag(sigma**2 * noise)

    def projection(self, covariance):
        """P, and the covariance of the generalized least-squares estimate."""
        inverse = np.linalg.inv(covariance)
        vcov = np.linalg.inv(self.x.T @ inverse @ self.x)
        return inverse - inverse @ self.x @ vcov @ self.x.T @ inverse, vcov

    def deviance(self, covariances, sigma, reml):
        covariance = self.covariance(covariances, sigma)
        projection, vcov = self.projection(covariance)
        df = len(self.y) - reml * self.x.shape[1]
        log_det = np.linalg.slogdet(covariance)[1] - reml * np.linalg.slogdet(vcov)[1]
        return log_det + self.y @ projection @ self.y + df * np.log(2 * np.pi)


def sweep_columns(seed=0, runs=9, groups=5, seeds=3, kept=0.85):
    """A ragged sweep with a variance at every level. The legacy generator's stream never changes."""
    random = np.random.RandomState(seed)
    run, group, replicate = np.indices((runs, groups, seeds)).reshape(3, -1)
    a, b, z = random.normal(size=runs)[run], random.normal(size=runs)[run], random.normal(size=len(run))
    cell, trial = run * groups + group, run * seeds + replicate
    y = 50 + a + random.normal(size=len(run)) + random.normal(size=groups)[group] * a
    for codes, size in ((group, 3), (run, 1), (cell, 0.8), (trial, 0.6)):
        y += size * random.normal(size=codes.max() + 1)[codes]
    w, rows = random.uniform(0.5, 4, len(run)), random.random_sample(len(run)) < kept
    columns = {
        "y": y,
        "a": a,
        "b": b,
        "z": z,
        "w": w,
        "run": run,
        "group": group,
        "cell": cell,
        "trial": trial,
    }
    return {name: values[rows] for name, values in columns.items()}


def sweep(*bars, weighted=False, **shape):
    """y ~ a + b + z with these random terms, each written like "1 a | group"."""
    columns = sweep_columns(**shape)
    columns["1"] = np.ones(len(columns["y"]))
    terms = []
    for bar in bars:
        effects, by = bar.split(" | ")
        terms.append(term(columns[by], *(columns[name] for name in effects.split())))
    x = np.column_stack([columns[name] for name in "1abz"])
    return Design(x, terms, columns["y"], columns["w"] if weighted else None)


def one_way(y, size):
    """Balanced groups of `size` consecutive rows, and an intercept."""
    return Design(np.ones((len(y), 1)), [term(np.arange(len(y)) // size)], np.asarray(y, float))
