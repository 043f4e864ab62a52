"""What every test between labelled cells needs, whatever it measures in them.

A test takes these steps:

1. `design` says which label, donor and stratum each cell has, and `sides` pools and names the labels.
2. `replicates` chooses the cells that take part. It evens out quality control (`even_filtering`), gathers the cells
   into the units that stand as replicates (`units`), and caps their number (`footprint`).
3. `depth` thins the cells until the labels are equally deep, on the counts that `counts` recovers or implies.
4. The test's own package measures something in each unit.
5. `moderated` tests the measurements across donors, and `relabelling` gives the labels that chance could have given.

Scores that are linear in the log values, as programs' are, need no draws, and may be tested against a numeric trait:

1. `design` is read as above, and `cell_types` finds its strata. `traits` forms a trait's units.
2. `comparable` chooses the cells, and takes out depth (`expected_depth`) and the `covariates` of single cells.
3. `score_contrasts` gives each contrast's unit means, and `score_test` tests them by `regression` across donors.

`keyed` has draws that do not depend on the order of the cells.
"""
