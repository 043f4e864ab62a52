# Writes the rds files of this folder: Rscript make.R. Run it with SeuratObject 4 and with 5.
suppressPackageStartupMessages(library(Matrix))
genes <- c("ACTB", "B2M", "CD3E", "CD74", "EGFR", "GAPDH", "KRAS", "MYC", "PTEN", "TP53")
counts <- outer(seq_along(genes), 1:12, function(gene, cell) (gene * cell) %% 5)
dimnames(counts) <- list(genes, paste0("cell", 1:12))
labels <- data.frame(kind = factor(rep(c("T cell", "tumour"), 6)), donor = rep(c("p1", "p2"), each = 6), row.names = colnames(counts))
packed <- as(counts, "CsparseMatrix")

saveRDS(counts, "matrix.rds")
saveRDS(packed, "sparse.rds")
saveRDS(as.data.frame(counts), "frame.rds")
saveRDS(list(a = 1), "list.rds")

if (requireNamespace("SingleCellExperiment", quietly = TRUE)) {
  assays <- list(counts = packed, logcounts = log1p(packed))
  saveRDS(SingleCellExperiment::SingleCellExperiment(assays, colData = labels), "experiment.rds")
}

object <- SeuratObject::CreateSeuratObject(packed, meta.data = labels)
major <- packageVersion("SeuratObject")$major
saveRDS(object, sprintf("seurat%d.rds", major))
if (major >= 5) {
  object[["RNA"]] <- split(object[["RNA"]], object$donor)
  saveRDS(object, "seurat5_split.rds")
}
