from genekin.cli import main

main()
