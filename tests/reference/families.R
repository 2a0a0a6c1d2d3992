# Writes the inputs and reference values of tests/models/families. Run: Rscript tests/reference/families.R
suppressMessages({
  library(nnet); library(glmnet); library(mice); library(lavaan); library(jsonlite)
})
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
set.seed(7)

# A random search of 30 runs, each scored on 4 languages.
runs <- data.frame(run = 1:30, lr = rnorm(30), steps = rnorm(30), decay = rnorm(30), opt = c("adam", "lion", "sgd"))
d <- merge(runs, data.frame(language = c("et", "fi", "hu", "ru")))
noise <- function(run_sd, sd) rnorm(30, sd = run_sd)[d$run] + rnorm(120, sd = sd)
shared <- noise(1, 0.5)
level <- c(et = 0, fi = 6, hu = 3, ru = 8)[d$language]
d$pos <- 80 + level + 1.5 * d$lr + 0.6 * d$steps + shared + noise(0.7, 1)
d$uas <- 55 + 2 * level + 2 * d$steps + (d$opt == "sgd") + shared + noise(1, 1)
d$las <- 45 + level + d$steps + noise(1.5, 1)
d$errors <- rpois(120, exp(1.5 + 0.4 * d$lr - 0.3 * d$steps))
d$passed <- rbinom(120, 1, plogis(d$steps - 0.5 * d$lr))
d$weight <- sample(1:4, 120, replace = TRUE)
odds <- exp(cbind(0, -0.5 + d$lr, -0.7 + 0.8 * d$steps + 0.5 * (d$opt == "sgd")))
d$outcome <- apply(odds, 1, function(p) sample(c("converged", "diverged", "oom"), 1, prob = p))

# 60 runs with one row each, for the path models.
s <- data.frame(steps = rnorm(60), vocab = rnorm(60))
s$perplexity <- 20 - 2 * s$steps + 0.8 * s$vocab + rnorm(60, sd = 1.5)
s$coverage <- 90 + 2 * s$vocab + rnorm(60, sd = 2)
quality <- -1.2 * s$perplexity + 0.7 * s$steps + 0.3 * s$coverage + rnorm(60, sd = 1.5)
s$pos <- 80 + quality + rnorm(60, sd = 1.5)
s$uas <- 55 + 1.4 * quality + rnorm(60, sd = 2)
s$ner <- 60 + 0.8 * quality + rnorm(60, sd = 1.5)

keep <- function(frame, name) {
  frame[] <- lapply(frame, function(column) if (is.double(column)) signif(column, 4) else column)
  write.csv(frame, file.path(here, name), row.names = FALSE, quote = FALSE)
  frame
}
d <- keep(d, "families_scores.csv")
s <- keep(s, "families_runs.csv")
out <- list()

m <- multinom(outcome ~ lr + steps + opt, d, reltol = 1e-14, maxit = 1000, Hess = TRUE, trace = FALSE)
out$multinom <- list(
  estimate = c(t(coef(m))), std_error = c(t(summary(m)$standard.errors)), loglik = c(logLik(m)), aic = AIC(m),
  probabilities = unname(fitted(m)[1:3, ])
)

# summary.manova tests terms in sequence, so each is tested in last place.
tests <- function(data, terms, others = NULL) {
  sapply(terms, simplify = FALSE, function(term) {
    formula <- reformulate(c(others, setdiff(terms, term), term), quote(cbind(pos, uas, las)))
    fit <- manova(formula, data)
    wilks <- summary(fit, test = "Wilks")$stats[term, ]
    pillai <- summary(fit)$stats[term, ]
    list(
      wilks = wilks[[2]], statistic = wilks[[3]], df_num = wilks[[4]], df = wilks[[5]], p_value = wilks[[6]],
      pillai = pillai[[2]], pillai_p_value = pillai[[6]]
    )
  })
}
out$manova <- tests(d, c("lr", "steps", "opt"), "language")
means <- aggregate(cbind(pos, uas, las) ~ run + lr + steps + opt, d, mean)
out$manova_of_run_means <- tests(means, c("lr", "steps", "opt"))
out$mlm <- c(coef(lm(cbind(pos, uas, las) ~ lr + steps + opt + language, d)))

x <- model.matrix(~ lr + steps + decay + opt, d)[, -1]
net <- function(response, family, mix, lambda, weighted = FALSE) {
  weights <- if (weighted) d$weight else rep(1, 120)
  fit <- glmnet(x, d[[response]], family, weights, alpha = mix, lambda = lambda * c(4, 2, 1), thresh = 1e-16)
  list(response = response, family = family, l1_ratio = mix, strength = lambda, weighted = weighted,
       estimate = as.numeric(coef(fit)[, 3]))
}
out$glmnet <- list(
  net("pos", "gaussian", 1, 0.3), net("pos", "gaussian", 0.5, 0.4), net("pos", "gaussian", 0, 2),
  net("pos", "gaussian", 0.5, 0.4, TRUE), net("passed", "binomial", 0.5, 0.05), net("errors", "poisson", 1, 0.2)
)
folds <- (d$run - 1) %% 5
lambda <- glmnet(x, d$pos, alpha = 0.5)$lambda[1] * 1e-3^seq(0, 1, length.out = 50)
cv <- cv.glmnet(x, d$pos, alpha = 0.5, foldid = folds + 1, lambda = lambda, thresh = 1e-16)
out$cv_glmnet <- list(strength = cv$lambda, error = cv$cvm, std_error = cv$cvsd, min = cv$lambda.min, `1se` = cv$lambda.1se)

holes <- d[d$language == "fi", c("pos", "uas", "lr", "steps")]
holes$pos[c(2, 5, 9, 14, 22, 27)] <- NA
holes$steps[c(3, 9, 18)] <- NA
fits <- with(mice(holes, m = 6, seed = 1, printFlag = FALSE), lm(pos ~ lr + steps))
pooled <- pool(fits)
out$mice <- list(
  estimates = unname(t(sapply(fits$analyses, coef))),
  variances = unname(t(sapply(fits$analyses, function(fit) diag(vcov(fit))))),
  complete_df = pooled$pooled$dfcom[1], estimate = pooled$pooled$estimate, std_error = sqrt(pooled$pooled$t),
  df = pooled$pooled$df, missing_information = pooled$pooled$fmi, p_value = summary(pooled)$p.value
)
# The whole procedure, with enough imputations that the two programs' random draws hardly matter.
many <- mice(holes, m = 1000, method = "norm", maxit = 10, seed = 1, printFlag = FALSE)
many <- pool(with(many, lm(pos ~ lr + steps)))$pooled
out$mice_norm <- list(estimate = many$estimate, std_error = sqrt(many$t))

structural <- function(lines, defined) {
  fit <- sem(c(lines, defined), s)
  measures <- c("chisq", "df", "pvalue", "cfi", "tli", "rmsea", "srmr", "logl", "aic", "bic")
  table <- parameterEstimates(fit, standardized = TRUE)[c("lhs", "op", "rhs", "est", "se", "std.all")]
  list(lines = I(gsub("\\b[a-f]\\*", "", lines)), measures = as.list(fitMeasures(fit, measures)), table = table)
}
out$lavaan <- list(
  mediation = structural(
    c("perplexity ~ a*steps + vocab", "coverage ~ vocab", "pos ~ b*perplexity + coverage + c*steps"),
    c("indirect := a*b", "total := a*b + c")
  ),
  two_outcomes = structural(
    c("perplexity ~ a*steps", "uas ~ perplexity + vocab", "pos ~ b*perplexity + vocab"), "indirect := a*b"
  ),
  correlated_errors = structural(
    c("perplexity ~ a*steps", "uas ~ perplexity + vocab", "pos ~ b*perplexity"), "indirect := a*b"
  ),
  latent = structural(
    c("quality =~ pos + uas + ner", "perplexity ~ a*steps + vocab", "quality ~ b*perplexity + c*steps"),
    c("indirect := a*b", "total := a*b + c")
  )
)
packages <- c("nnet", "glmnet", "mice", "lavaan")
out$versions <- sapply(packages, function(name) as.character(packageVersion(name)), simplify = FALSE)
writeLines(paste0("{\n", paste0('"', names(out), '": ', sapply(out, toJSON, digits = I(9), auto_unbox = TRUE, na = "null"),
                               collapse = ",\n"), "\n}"), file.path(here, "families.json"))
