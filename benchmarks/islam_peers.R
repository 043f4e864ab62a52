# Scores of the peers for islam.py. Higher is more differential.
folder <- commandArgs(trailingOnly = TRUE)[1]
counts <- as.matrix(read.csv(file.path(folder, "counts.csv"), row.names = 1, check.names = FALSE))
cells <- read.csv(file.path(folder, "labels.csv"), row.names = 1, stringsAsFactors = TRUE)
detected <- rowMeans(counts > 0)
kept <- detected >= 0.1 & detected < 0.9
logs <- log2(1e6 * sweep(counts, 2, colSums(counts), "/") + 1)[kept, ]

run <- function(name, package, p_values) {
  if (!requireNamespace(package, quietly = TRUE)) return(message(name, " is not installed"))
  suppressPackageStartupMessages(library(package, character.only = TRUE))
  write.csv(data.frame(score = -p_values()), file.path(folder, paste0(name, ".scores")))
}

run("limma", "limma", function() {
  eBayes(lmFit(logs, model.matrix(~cell_type, cells)))$p.value[, 2]
})

run("Monocle 2", "monocle", function() {
  genes <- data.frame(gene_short_name = rownames(counts), row.names = rownames(counts))
  set <- newCellDataSet(as(counts * 1, "CsparseMatrix"), AnnotatedDataFrame(cells), AnnotatedDataFrame(genes), expressionFamily = negbinomial.size())
  set <- estimateSizeFactors(set)[kept, ]
  tests <- differentialGeneTest(set, "~cell_type")
  setNames(tests$pval, rownames(tests))
})

run("MAST", "MAST", function() {
  cells$detected <- scale(colSums(logs > 0))[, 1]
  lrTest(zlm(~ cell_type + detected, FromMatrix(logs, cells)), "cell_type")[, "hurdle", "Pr(>Chisq)"]
})
