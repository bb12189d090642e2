# bnlearn's tabu search, for peers.py. Each line of input names a table of numbers, then each
# column's count of levels, or 0 for an amount. Each line of output has the seconds, then the arcs.
suppressMessages(library(bnlearn))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  levels <- as.integer(words[-1])
  cells <- readBin(words[1], "double", file.size(words[1]) / 8)
  table <- as.data.frame(matrix(cells, ncol = length(levels), byrow = TRUE))
  names(table) <- paste0("X", seq_along(levels) - 1)
  table[levels > 0] <- lapply(table[levels > 0], factor)
  start <- Sys.time()
  found <- tabu(table)
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  edges <- arcs(found)
  writeLines(paste(c(seconds, sprintf("%s --> %s", edges[, 1], edges[, 2])), collapse = "\t"))
  flush(stdout())
}
