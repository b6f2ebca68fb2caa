# Rscript peers.R boot|lme4 ratings.csv prints the seconds spent on the statistics alone.
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[2])
others <- ratings[ratings$rater != ratings$target, ]

if (arguments[1] == "boot") {
  present <- unclass(xtabs(~ rater + target, others))
  scores <- unclass(xtabs(score ~ rater + target, others))
  # Frequencies in the place of indices turn each draw into two matrix products.
  peer_scores <- function(scores, counts) drop(counts %*% scores) / drop(counts %*% present)
  seconds <- system.time({
    draws <- boot::boot(scores, peer_scores, R = 10000, stype = "f")$t
    apply(draws, 2, quantile, c(0.025, 0.975))
  })
} else {
  loadNamespace("lme4")
  seconds <- system.time(lme4::lmer(score ~ (1 | rater) + (1 | target), others))
}
cat(seconds[["elapsed"]], "\n")
