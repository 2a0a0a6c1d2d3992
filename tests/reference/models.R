# Writes models.json: R's fits to the cases of model_cases.py. From the project's root:
#   Rscript tests/reference/models.R
suppressMessages({library(lmerTest); library(MASS); library(sandwich); library(jsonlite)})

folder <- tempfile()
dir.create(folder)
stopifnot(system2("python", c("tests/reference/model_cases.py", shQuote(folder))) == 0)
cases <- fromJSON(file.path(folder, "cases.json"), simplifyVector = FALSE)

`%or%` <- function(value, default) if (is.null(value)) default else value
best <- function(fits) fits[[which.max(sapply(fits, logLik))]]

family_of <- function(case) {
  switch(case$family %or% "gaussian",
    gaussian = gaussian(case$link %or% "identity"),
    binomial = binomial(case$link %or% "logit"),
    poisson = poisson(case$link %or% "log"),
    gamma = Gamma(case$link)
  )
}

common <- function(fit, estimate, covariance) {
  list(
    terms = names(estimate), estimate = unname(estimate), std_error = sqrt(unname(diag(as.matrix(covariance)))),
    loglik = as.numeric(logLik(fit)), aic = AIC(fit), fitted = unname(head(fitted(fit), 3))
  )
}

deviations <- function(fit) sort(subset(as.data.frame(VarCorr(fit)), is.na(var2))$sdcor)

# The default optimizer stops early, so each mixed model is the better of two tight fits.
linear_mixed <- function(case, arguments) {
  controls <- list(
    lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 1e5)),
    lmerControl("nloptwrap", optCtrl = list(xtol_abs = 1e-10, ftol_abs = 1e-12, xtol_rel = 1e-10))
  )
  fit <- best(lapply(controls, function(control) {
    do.call(lmer, c(arguments, list(REML = case$reml %or% TRUE, control = control)))
  }))
  slopes <- contestMD(fit, diag(length(fixef(fit)))[-1, , drop = FALSE], eps = 0)  # else bad scaling drops a row
  c(common(fit, fixef(fit), vcov(fit)), list(
    df = unname(coef(summary(fit))[, "df"]), std_dev = deviations(fit), singular = isSingular(fit),
    joint = c(slopes[["F value"]], slopes$DenDF)
  ))
}

# At its default tolPwrss, glmer's log-determinant lags the modes by one step.
laplace <- function(case, arguments) {
  control <- glmerControl("bobyqa", tolPwrss = 1e-13, optCtrl = list(rhoend = 1e-9, maxfun = 1e5))
  refit_with <- function(family) do.call(glmer, c(arguments, list(family = family, control = control)))
  theta <- NULL
  if (case$family == "negative_binomial") {
    loss <- function(log_theta) -as.numeric(logLik(refit_with(negative.binomial(exp(log_theta)))))
    theta <- exp(optimize(loss, c(-1, 3), tol = 1e-5)$minimum)
  }
  fit <- refit_with(if (is.null(theta)) family_of(case) else negative.binomial(theta))
  c(common(fit, fixef(fit), vcov(fit)), list(
    std_dev = deviations(fit), singular = isSingular(fit), theta = theta,
    conditional_std_error = sqrt(unname(diag(as.matrix(vcov(fit, use.hessian = FALSE)))))
  ))
}

plain <- function(case, arguments) {
  tight <- list(control = glm.control(epsilon = 1e-13, maxit = 200))
  fit <- if (is.null(case$family) && is.null(case$link)) do.call(lm, arguments)
  else if (identical(case$family, "negative_binomial")) do.call(glm.nb, c(arguments, tight))
  else do.call(glm, c(arguments, tight, list(family = family_of(case))))
  covariance <- switch(case$errors %or% "model",
    model = vcov(fit), robust = vcovHC(fit), cluster = vcovCL(fit, arguments$data[[case$cluster]])
  )
  c(common(fit, coef(fit), covariance), list(
    p_value = unname(coef(summary(fit))[, 4]), deviance = deviance(fit), null_deviance = fit$null.deviance,
    pearson_chi2 = sum(residuals(fit, "pearson")^2), theta = fit$theta
  ))
}

values <- lapply(seq_along(cases), function(at) {
  case <- cases[[at]]
  data <- read.csv(file.path(folder, paste0(at, ".csv")))
  formula <- as.formula(case$formula)
  arguments <- list(formula = formula, data = data)
  if (!is.null(case$weights)) arguments$weights <- data[[case$weights]]
  method <- if (is.null(findbars(formula))) plain else if (is.null(case$family)) linear_mixed else laplace
  Filter(Negate(is.null), suppressMessages(suppressWarnings(method(case, arguments))))
})

lines <- sapply(values, toJSON, digits = I(10), auto_unbox = TRUE)
keys <- sapply(names(cases), toJSON, auto_unbox = TRUE)
writeLines(c("{", paste0(keys, ": ", lines, collapse = ",\n"), "}"), "tests/reference/models.json")
