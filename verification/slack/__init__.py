"""`solve`, `why` and `predict` over all the maps that are nearly best."""
