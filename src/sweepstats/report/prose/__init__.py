"""The sentences of the report and the paper, written once for every format."""
