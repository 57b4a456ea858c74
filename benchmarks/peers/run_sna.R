# sna::bbnam, with one pair of error rates per informant. job.py describes the arguments.
args <- commandArgs(trailingOnly = TRUE)
folder <- args[1]
warmup <- as.integer(args[3])
draws <- as.integer(args[4])
chains <- 4

y <- as.matrix(read.table(file.path(folder, "y.txt")))
n <- (1 + sqrt(1 + 4 * ncol(y))) / 2
reports <- array(0, c(nrow(y), n, n))
for (i in seq_len(nrow(y))) {
  slice <- matrix(0, n, n)
  slice[!diag(n)] <- y[i, ]
  reports[i, , ] <- t(slice)
}

suppressMessages(library(sna))
for (seed in args[-(1:5)]) {
  set.seed(as.integer(seed))
  # sna puts its priors on the error rates, so Beta(6, 2) on a competence is Beta(2, 6).
  used <- system.time(fit <- bbnam(
    reports, model = "actor", nprior = 0.5, emprior = c(2, 6), epprior = c(2, 6),
    reps = chains, draws = chains * draws, burntime = warmup, compute.sqrtrhat = FALSE
  ))
  writeBin(as.vector(t(1 - cbind(fit$em, fit$ep))), file.path(folder, paste0(seed, ".bin")))
  cat("done", seed, used[["user.self"]] + used[["sys.self"]], "\n")
  flush(stdout())
}
