"""Grammars of MERGE and MOVE (section 3 of the paper): the model, learning it, and the chart."""
