# Writes the objects that have a UMAP: Rscript make_embeddings.R, after make.R. Cell n lies at (n, -2n).
places <- cbind(UMAP_1 = 1:12, UMAP_2 = -2 * (1:12))
rownames(places) <- paste0("cell", 1:12)

library(SeuratObject)
object <- readRDS("seurat5.rds")
object[["pca"]] <- CreateDimReducObject(`colnames<-`(places + 1, c("PC_1", "PC_2")), key = "PC_", assay = "RNA")
object[["umap"]] <- CreateDimReducObject(places, key = "UMAP_", assay = "RNA")
saveRDS(object, "seurat5_umap.rds")

# The slot that reducedDim(experiment, "UMAP") sets, reached without Bioconductor.
experiment <- readRDS("experiment.rds")
internal <- attr(experiment, "int_colData")
columns <- attr(internal, "listData")
attr(columns$reducedDims, "listData") <- list(PCA = places + 1, UMAP = places)
attr(internal, "listData") <- columns
attr(experiment, "int_colData") <- internal
saveRDS(experiment, "experiment_umap.rds")
