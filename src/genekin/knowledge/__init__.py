"""Gene names, the ontology, annotations and the bundled snapshot of them."""
