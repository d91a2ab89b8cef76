"""Which sense each token has: senses, slips and glosses."""
