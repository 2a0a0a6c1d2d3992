# Writes diagnostics.csv and diagnostics.json. Run from the project's root: Rscript tests/reference/diagnostics.R
suppressMessages({library(lme4); library(lmtest); library(car)})
set.seed(20)

d <- expand.grid(seed = 1:2, language = c("et", "fi", "hu", "ru", "sme"), vocab = 0:2, steps = 0:4)
d <- d[-sample(nrow(d), 12), ]
run <- interaction(d$steps, d$vocab, drop = TRUE)
language <- as.integer(d$language)
signal <- d$steps * (1 + rnorm(5, sd = 0.4)[language]) + 0.5 * d$vocab + rnorm(5, sd = 2)[language]
d$score <- round(50 + signal - 0.1 * d$steps^2 + rnorm(15, sd = 0.7)[run] + rt(nrow(d), 6) * (1 + language / 8), 2)
d$weight <- round(runif(nrow(d), 0.5, 2), 2)
d$errors <- rnbinom(nrow(d), mu = exp(1 + 0.2 * signal), size = 5)
d$correct <- rbinom(nrow(d), 20, plogis(0.3 * signal - 0.5))
d$passed <- rbinom(nrow(d), 1, plogis(0.6 * signal - 1))
write.csv(d, "tests/reference/diagnostics.csv", row.names = FALSE, quote = FALSE)
n <- nrow(d)

test <- function(result) c(unname(result$statistic), unname(result$p.value))
f_test <- function(table) c(table[2, "F"], table[2, "Pr(>F)"])
levene <- function(residuals, by) unname(unlist(leveneTest(residuals, factor(by))[1, 2:3]))
pure_error <- function(model, w = NULL) f_test(anova(model, lm(score ~ run, d, weights = w)))

plain <- lm(score ~ steps + vocab, d)
outlier <- outlierTest(plain, cutoff = Inf, n.max = 1)
weighted <- lm(score ~ steps + vocab, d, weights = weight)
pdf(NULL)
linear <- list(
  breusch_pagan = test(bptest(plain)),
  levene = levene(resid(plain), d$language),
  durbin_watson = test(dwtest(plain, exact = FALSE)),
  shapiro_wilk = test(shapiro.test(rstandard(plain))),
  lack_of_fit = pure_error(plain),
  weighted_lack_of_fit = pure_error(weighted, d$weight),
  outlier = c(abs(unname(outlier$rstudent)), min(1, unname(outlier$bonf.p))),
  cook = max(cooks.distance(plain)),
  weighted_cook = max(cooks.distance(weighted)),
  r2 = summary(plain)$r.squared,
  weighted_r2 = summary(weighted)$r.squared,
  acf = drop(acf(resid(plain), lag.max = 15, plot = FALSE)$acf)[-1],
  standardized = unname(rstandard(plain))[1:8],
  quantiles = unname(qqnorm(rstandard(plain), plot.it = FALSE)$x)[1:8],
  added_variable = unname(avPlot(plain, "steps"))[1:8, ]
)

# Nakagawa and Schielzeth's R2, with Johnson's mean random-effect variance.
nakagawa <- function(model, noise) {
  fixed <- var(drop(getME(model, "X") %*% fixef(model)))
  random <- sigma(model)^2 * mean(rowSums(as.matrix(getME(model, "Z") %*% getME(model, "Lambda"))^2))
  c(fixed / (fixed + random + noise), (fixed + random) / (fixed + random + noise), random / (random + noise))
}
tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
model <- lmer(score ~ steps + vocab + (steps | language) + (1 | steps:vocab), d, control = tight)
standardized <- resid(model) / sigma(model) / sqrt(1 - hatvalues(model))
means <- aggregate(cbind(residual = resid(model), size = 1) ~ steps + vocab, d, sum)
of_runs <- lm(residual / size ~ steps + vocab, means, weights = size)
mixed <- list(
  breusch_pagan = unname(bptest(e ~ 1, ~ steps + vocab + fit, data = cbind(d, e = standardized, fit = fitted(model)))$statistic),
  shapiro_wilk = test(shapiro.test(standardized)),
  levene = levene(standardized, d$language)[1],
  durbin_watson = durbinWatsonTest(unname(resid(model))),
  leverage = unname(hatvalues(model))[1:8],
  lack_of_fit = f_test(anova(of_runs, update(of_runs, . ~ . + factor(vocab)))),
  run_cook = max(cooks.distance(of_runs)),
  r2 = nakagawa(model, sigma(model)^2)
)

counts <- glm(errors ~ steps + vocab, poisson, d)
shares <- glm(cbind(correct, 20 - correct) ~ steps + vocab, binomial, d)
pearson <- function(model) sum(resid(model, "pearson")^2) / df.residual(model)
general <- list(
  poisson_dispersion = pearson(counts),
  binomial_dispersion = pearson(shares),
  poisson_cook = unname(cooks.distance(counts))[1:8],
  binary_r2 = nakagawa(glmer(passed ~ steps + vocab + (1 | language), d, binomial), pi^2 / 3),
  poisson_r2 = nakagawa(glmer(errors ~ steps + vocab + (1 | language), d, poisson), log1p(1 / mean(d$errors)))
)

sizes <- c(6, 11, 12, 50, n)
shapiro_wilk <- setNames(lapply(sizes, function(size) test(shapiro.test(d$score[1:size]))), sizes)
jsonlite::write_json(
  list(linear = linear, mixed = mixed, general = general, shapiro_wilk = shapiro_wilk),
  "tests/reference/diagnostics.json", digits = I(10), auto_unbox = TRUE, pretty = TRUE
)
