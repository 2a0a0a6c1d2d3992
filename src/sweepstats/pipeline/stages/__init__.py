"""One module per rule: read the jobs before it, call the library, write."""
