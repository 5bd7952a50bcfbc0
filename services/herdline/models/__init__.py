"""Model families, bundles and the ways to run them."""
