"""Every method that guesses. Nothing here is exact, and the exact commands never load it."""
