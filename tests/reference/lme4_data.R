# Rscript lme4_data.R FOLDER: writes lme4's own data sets and its fits to them, for test_lme4_data.py.
suppressMessages({library(lmerTest); library(jsonlite)})
folder <- commandArgs(TRUE)[1]

formulas <- c(
  sleepstudy = "Reaction ~ Days + (Days | Subject)",
  sleepstudy = "Reaction ~ Days + (Days || Subject)",
  Dyestuff = "Yield ~ 1 + (1 | Batch)",
  Dyestuff2 = "Yield ~ 1 + (1 | Batch)",
  Penicillin = "diameter ~ 1 + (1 | plate) + (1 | sample)",
  Pastes = "strength ~ 1 + (1 | batch/cask)",
  cake = "angle ~ recipe * factor(temp) + (1 | recipe:replicate)",
  Arabidopsis = "log1p(total.fruits) ~ factor(nutrient) * amd + (1 | popu/gen) + (1 | rack)"
)

fits <- Map(function(name, formula) {
  data <- get(name, as.environment("package:lme4"))
  write.csv(data, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
  fit <- suppressMessages(lmer(as.formula(formula), data, control = control))
  table <- unname(coef(summary(fit)))
  list(
    data = name, formula = formula, loglik = as.numeric(logLik(fit)),
    estimate = table[, 1], std_error = table[, 2], df = table[, 3]
  )
}, names(formulas), formulas)
write_json(unname(fits), file.path(folder, "fits.json"), digits = NA, auto_unbox = TRUE)
