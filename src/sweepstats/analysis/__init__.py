"""The one loop: each analysis of a sweep, on each stratum, through each step."""
