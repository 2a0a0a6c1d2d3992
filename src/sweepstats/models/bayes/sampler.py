"""The model as numpyro samples it. The only module that imports jax; everything here is standardized."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy.linalg import solve_triangular
from jax.scipy.special import log_ndtr
from numpyro.infer import MCMC, NUTS, init_to_uniform

from sweepstats.config.families import Bayes
from sweepstats.models.bayes.geometry import Standardized, TermAxes

_LOG_CHANCES = {
    "logit": lambda eta: (jax.nn.log_sigmoid(eta), jax.nn.log_sigmoid(-eta)),
    "probit": lambda eta: (log_ndtr(eta), log_ndtr(-eta)),
    "cloglog": lambda eta: (jnp.log(-jnp.expm1(-jnp.exp(eta))), -jnp.exp(eta)),
}


def sample(problem: Standardized, family: str, link: str, options: Bayes, seed: int) -> dict[str, Any]:
    """Draws by name, each (chains, draws, ...). Of the many random effects, only every so many are kept."""
    with jax.enable_x64(True):
        keys = jax.random.split(jax.random.PRNGKey(seed), options.chains)
        chains = [jax.device_get(_chain(key, problem, family, link, options)) for key in keys]
    return {name: np.stack([chain[name] for chain in chains]) for name in chains[0]}


def thinning(options: Bayes) -> int:
    return options.draws // 100


@partial(jax.jit, static_argnums=(2, 3, 4))
def _chain(key: Any, problem: Standardized, family: str, link: str, options: Bayes) -> dict[str, Any]:
    """Compiled whole, so that further chains, and further tasks of the same shape, cost no compilation."""
    kernel = NUTS(
        partial(_model, problem, family, link, options),
        target_accept_prob=options.target_accept,
        init_strategy=init_to_uniform(radius=1),
    )
    chain = MCMC(kernel, num_warmup=options.warmup, num_samples=options.draws, progress_bar=False)
    chain.run(key)
    kept = {name: draws for name, draws in chain.get_samples().items() if not name.startswith("raw")}
    for index in range(len(problem.terms)):
        kept[f"mean{index}"] = kept[f"effects{index}"].mean(axis=0, keepdims=True)
        kept[f"effects{index}"] = kept[f"effects{index}"][:: thinning(options)]
    return kept | {"diverging": chain.get_extra_fields()["diverging"]}


def _model(problem: Standardized, family: str, link: str, options: Bayes) -> None:
    if family in ("poisson", "binomial"):
        noise = 1.0
    elif problem.noise_sd is None:
        noise = numpyro.sample("noise", dist.Exponential(1.0))
    else:
        noise = numpyro.deterministic("noise", problem.noise_sd)

    step = (options.prior_scale**-2 + problem.information) ** -0.5
    beta = problem.rotation @ (step * _free("beta", step.shape))
    eta = problem.offset
    for index, term in enumerate(problem.terms):
        effects = numpyro.deterministic(f"effects{index}", _effects(index, term))
        beta = beta - jnp.tensordot(term.absorbed, effects)
        eta = eta + (term.values * effects[term.codes]).sum(axis=1)
    numpyro.factor("prior_beta", -0.5 * jnp.sum((beta / options.prior_scale) ** 2))
    eta = eta + problem.x @ numpyro.deterministic("beta", beta)
    numpyro.factor("scores", _log_likelihood(problem, family, link, options, eta, noise))


def _free(name: str, shape: tuple[int, ...]) -> Any:
    """What the sampler moves. The caller maps it to a parameter, and adds the prior and the Jacobian."""
    return numpyro.sample(f"raw_{name}", dist.ImproperUniform(dist.constraints.real, (), shape))


def _effects(index: int, term: TermAxes) -> Any:
    """A term's random effects, (levels, k), as `root` times standard normal `unit`s."""
    levels, width, _ = term.information.shape
    spread = numpyro.sample(f"sd{index}", dist.Exponential(1.0).expand([width]))
    raw = _free(f"effects{index}", (levels, width))
    if width == 1:
        root = spread[:, None]
        stiffness = jnp.sqrt(1 + term.information[:, 0] * spread**2)
        unit = raw / stiffness
    else:
        root = spread[:, None] * numpyro.sample(f"root{index}", dist.LKJCholesky(width, 2.0))
        # Factored in reverse order, so that well-measured effects do not move when `root` does.
        precision = jnp.eye(width) + root.T @ term.information @ root
        lower = jnp.linalg.cholesky(precision[:, ::-1, ::-1])[:, ::-1, ::-1].mT
        stiffness = jnp.diagonal(lower, axis1=1, axis2=2)
        unit = solve_triangular(lower, raw[..., None], lower=True)[..., 0]
    numpyro.factor(f"prior{index}", -0.5 * jnp.sum(unit**2) - jnp.log(stiffness).sum())
    return (unit if term.rotation is None else term.rotation @ unit) @ root.T


def _log_likelihood(
    problem: Standardized, family: str, link: str, options: Bayes, eta: Any, noise: Any
) -> Any:
    """Weights are precisions for the gaussian and gamma families, and repeat counts for the others."""
    mean, y, weights = eta if link == "identity" else jnp.exp(eta), problem.y, problem.size
    if family == "gaussian" and options.noise == "student":
        tails = numpyro.sample("tails", dist.Gamma(2.0, 0.1))
        return dist.StudentT(tails, mean, noise / jnp.sqrt(weights)).log_prob(y).sum()
    if family == "gaussian":
        return dist.Normal(mean, noise / jnp.sqrt(weights)).log_prob(y).sum()
    if family == "gamma":
        shape = weights / noise**2
        return dist.Gamma(shape, shape / mean).log_prob(y).sum()
    if family == "poisson":
        return weights @ (y * eta - mean)
    if family == "negative_binomial":
        return weights @ dist.NegativeBinomial2(mean, noise**-2).log_prob(y)
    right, wrong = _LOG_CHANCES[link](eta)
    return weights @ (y * right + (1 - y) * wrong)
