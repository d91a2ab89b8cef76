"""Proofs for every size: Python statements become SMT-LIB, and induction does the rest."""
