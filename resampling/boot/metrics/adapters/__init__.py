"""An adapter turns the definition of a metric into a fast pass over a block of resamples."""
