"""Gene programs: sets of genes that rise and fall together from cell to cell.

`finder` takes these steps, none of which draws a random number or sees a label:

1. `informative` chooses the genes to correlate.
2. `quarters` deals the cells into four parts, and correlates the genes in any of them, free of `nuisance`: the batch
   and the sequencing depth.
3. `factors` finds the leading factors of all the cells, and rotates them into programs.
4. `weights` and `other_genes` give every gene its weight in each of them, and say which are members.
5. `selection` keeps those that recur in separate halves of the cells (`recurrence`), and that are no gained or lost
   segments of a chromosome (`positions`).

`scoring` then scores any cells, `donors` says in which donors a program holds, and `ambient` flags ambient RNA.
"""
