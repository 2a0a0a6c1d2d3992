"""Multiple imputation: fill the blanks many times, fit each copy, and pool the fits."""
