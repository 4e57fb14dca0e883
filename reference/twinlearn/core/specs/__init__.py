"""Each model's parameters, their checks, its messages and its saved state, once for both twins."""
