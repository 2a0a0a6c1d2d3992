"""One stratum's rows -> its models and tables."""
