"""How sentences and frames show themselves in Jupyter, and so in a finished report."""
