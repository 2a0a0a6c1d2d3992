# Rscript engine_optimum.R FOLDER: fits the designs that engine_optimum.py wrote there, with lmerTest.
suppressMessages(library(lmerTest))
folder <- commandArgs(TRUE)[1]
models <- read.csv(file.path(folder, "models.csv"))
fit_one <- function(i) {
  data <- read.csv(file.path(folder, paste0(models$design[i], ".csv")))
  fit <- try(suppressWarnings(suppressMessages(
    lmer(as.formula(models$formula[i]), data, REML = models$reml[i] == 1, weights = w)
  )), silent = TRUE)
  if (inherits(fit, "try-error")) return(NULL)
  slope <- coef(summary(fit))["a", ]
  data.frame(
    design = models$design[i], loglik = as.numeric(logLik(fit)), singular = isSingular(fit),
    estimate = slope[[1]], std_error = slope[[2]], df = slope[[3]]
  )
}
write.csv(do.call(rbind, lapply(seq_len(nrow(models)), fit_one)), file.path(folder, "lme4.csv"), row.names = FALSE)
