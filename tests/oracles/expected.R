# Write expected_r.csv: the intraclass correlations, and variance components where raters are not rated.

here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
flags <- "--ci t --resamples 100"
forms <- c("icc1", "icc2", "icc3", "icc1k", "icc2k", "icc3k")
tails <- c(0.975, 0.025)

peer_cells <- function(study) {
  ratings <- read.csv(file.path(here, "studies", study, "ratings.csv"))
  aggregate(score ~ rater + target, subset(ratings, rater != target), mean)
}

tidy <- function(study, keys, values, given = flags) {
  data.frame(
    study, flags = given,
    key = rep(keys, each = ncol(values)), column = colnames(values),
    value = sprintf("%.12g", t(values)), monte_carlo_error = ""
  )
}

as_icc_table <- function(values) {
  matrix(values, 6, dimnames = list(NULL, c("estimate", "conf_low", "conf_high", "p_value")))
}

by_psych <- function(cells) {
  results <- psych::ICC(tapply(cells$score, cells[c("target", "rater")], mean), lmer = FALSE)$results
  as_icc_table(unlist(results[c("ICC", "lower bound", "upper bound", "p")]))
}

# The estimate and its bounds where the F ratio alone decides them, as in Shrout and Fleiss's cases 1 and 3.
from_f <- function(test, k) {
  f <- test["target", "F value"]
  f <- c(f, f / qf(tails, test["target", "Df"], test["Residuals", "Df"]))
  c((f - 1) / (f + k - 1), test["target", "Pr(>F)"])
}

# Case 2. The bounds are those of a complete table, with the expected mean squares' coefficients for its sides.
with_random_raters <- function(targets, raters, k, n) {
  between <- targets["target", "Mean Sq"]
  judges <- raters["rater", "Mean Sq"]
  error <- targets["Residuals", "Mean Sq"]
  icc <- (between - error) / (between + (k - 1) * error + k * (judges - error) / n)
  parts <- c(k * icc * judges, (n * (1 + (k - 1) * icc) - k * icc) * error)
  df <- sum(parts)^2 / sum(parts^2 / c(raters["rater", "Df"], targets["Residuals", "Df"]))
  bounds <- between / qf(tails, targets["target", "Df"], df)
  c(icc, (bounds - error) / (bounds + (k - 1) * error + k * (judges - error) / n), targets["target", "Pr(>F)"])
}

spearman_brown <- function(single, k) {
  c(k * single[1:3] / (1 + (k - 1) * single[1:3]), single[4])
}

# Henderson's method III: each factor's sum of squares is taken after fitting the other.
by_fitting_constants <- function(cells) {
  counts <- table(cells$target)
  total <- nrow(cells)
  raters <- length(unique(cells$rater))
  one_way_k <- (total - sum(counts^2) / total) / (length(counts) - 1)
  k <- (total - raters) / (length(counts) - 1)
  n <- (total - length(counts)) / (raters - 1)
  targets_last <- anova(lm(score ~ rater + target, cells))
  single <- rbind(
    from_f(anova(lm(score ~ target, cells)), one_way_k),
    with_random_raters(targets_last, anova(lm(score ~ target + rater, cells)), k, n),
    from_f(targets_last, k)
  )
  as_icc_table(rbind(single, t(apply(single, 1, spearman_brown, k = mean(counts)))))
}

# In a complete table, REML gives the analysis of variance's estimates while they are positive.
variances <- function(cells) {
  squares <- anova(lm(score ~ rater + target, cells))[["Mean Sq"]]
  sides <- c(length(unique(cells$target)), length(unique(cells$rater)))
  estimate <- c((squares[1:2] - squares[3]) / sides, squares[3])
  reml <- as.data.frame(lme4::VarCorr(lme4::lmer(score ~ (1 | rater) + (1 | target), cells)))
  stopifnot(all.equal(estimate, reml$vcov[match(c("rater", "target", "Residual"), reml$grp)], tolerance = 1e-3))
  cbind(estimate)
}

components <- c("target", "rater", "item", "target:rater", "target:item", "rater:item", "Residual")

# The expected mean squares of a complete three-way table, solved for the components. lme4 must agree.
three_way <- function(ratings) {
  ratings$item <- factor(ratings$item)
  squares <- anova(lm(score ~ (target + rater + item)^2, ratings))[["Mean Sq"]]
  sides <- sapply(ratings[components[1:3]], function(column) length(unique(column)))
  pairs <- (squares[4:6] - squares[7]) / rev(sides)
  mains <- (squares[1:3] - squares[c(4, 4, 5)] - squares[c(5, 6, 6)] + squares[7]) * sides / prod(sides)
  estimate <- unname(c(mains, pairs, squares[7]))
  formula <- reformulate(sprintf("(1 | %s)", components[1:6]), "score")
  reml <- as.data.frame(lme4::VarCorr(lme4::lmer(formula, ratings)))
  stopifnot(all.equal(estimate, reml$vcov[match(components, reml$grp)], tolerance = 1e-3))
  cbind(estimate)
}

pilot <- read.csv(file.path(here, "studies", "pilot", "ratings.csv"))
pilot_keys <- paste0("variance_component.", tolower(sub(":", "_", components)))
panel <- peer_cells("panel")
stopifnot(all.equal(by_psych(panel), by_fitting_constants(panel)))
expected <- rbind(
  tidy("panel", paste0("icc.", forms), by_psych(panel)),
  tidy("panel", c("rater_variance", "target_variance", "dyad_variance"), variances(panel)),
  tidy("pilot", pilot_keys, three_way(pilot), "--only plan --detect 0.5"),
  tidy("survey", paste0("icc.", forms), by_fitting_constants(peer_cells("survey"))),
  tidy("sparse", paste0("icc.", forms), by_fitting_constants(peer_cells("sparse")))
)
write.csv(expected, file.path(here, "expected_r.csv"), row.names = FALSE, quote = FALSE)
