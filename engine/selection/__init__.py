"""Which tags bear on a target: the measures of relevance, and paper C's consensus over them."""
