"""What each rule does: read the jobs before it, call the library, write."""
