"""One file for each measure of relevance. `registry.MEASURES` lists them."""
