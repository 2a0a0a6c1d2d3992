"""What each column is for: from what is declared, then the table's structure, and names last.

`classify` gives every column a kind, with a reason. `infer_roles` makes `Roles` of them, or asks.
"""
