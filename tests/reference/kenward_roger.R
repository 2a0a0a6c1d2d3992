# Writes kenward_roger.json: pbkrtest's and lmerTest's tests on the sweeps of tests/models/mixed/designs.py.
# From the project's root, with its Python on the PATH: Rscript tests/reference/kenward_roger.R
suppressMessages({library(lmerTest); library(jsonlite)})

sweep <- function(seed, runs) {
  code <- sprintf(paste(
    "import pandas; from tests.models.mixed.designs import sweep_columns;",
    "print(pandas.DataFrame(sweep_columns(%d, %d)).to_csv(index=False))"
  ), seed, runs)
  read.csv(text = system2("python", c("-c", shQuote(code)), stdout = TRUE))
}

cases <- list(
  list(runs = 9, bars = list("1 | run")),
  list(runs = 9, bars = list("1 a | group")),
  list(runs = 6, bars = list("1 | run", "1 | cell", "1 | trial")),
  list(runs = 9, bars = list("1 a b | group", "1 | run", "1 | cell")),
  list(runs = 12, bars = list("1 | group", "a | group", "b | group", "1 | run", "1 | cell", "1 | trial")),
  list(runs = 24, bars = list("1 a | group", "1 z | run", "1 | cell")),
  list(runs = 30, bars = list("1 | group", "z | group", "1 | run", "1 | cell", "1 | trial"))
)

results <- Map(function(case, seed) {
  bars <- sub("^(?!1)", "0 + ", gsub("(\\w) (?=\\w)", "\\1 + ", case$bars, perl = TRUE), perl = TRUE)
  formula <- as.formula(paste("y ~ a + b + z +", paste0("(", bars, ")", collapse = " + ")))
  data <- sweep(seed, case$runs)
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
  fit <- suppressMessages(lmer(formula, data, control = control))
  adjusted <- unname(coef(summary(fit, ddf = "Kenward-Roger")))
  joint <- contest(fit, diag(4)[-1, ], ddf = "Kenward-Roger")
  c(case, list(
    seed = seed, singular = isSingular(fit), std_error = adjusted[, 2], df = adjusted[, 3],
    statistic = joint$`F value`, joint_df = joint$DenDF,
    satterthwaite = unname(coef(summary(fit))[, 3]), satterthwaite_joint = contest(fit, diag(4)[-1, ])$DenDF
  ))
}, cases, seq_along(cases))
writeLines(c("[", paste(sapply(results, toJSON, digits = I(7), auto_unbox = TRUE), collapse = ",\n"), "]"),
           "tests/reference/kenward_roger.json")
