"""Result tables, laid out for people."""
