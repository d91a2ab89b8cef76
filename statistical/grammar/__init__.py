"""Grammars of MERGE and MOVE (section 3 of the paper): rules, learning them, and the chart."""
