"""Learners against people's responses: likelihood, fitting, resampling and power."""
