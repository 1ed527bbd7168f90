"""What uses what: references, calls, dependence, cycles and communities."""
