"""An interval rule turns an estimate and its resampled values into bounds and a p-value."""
