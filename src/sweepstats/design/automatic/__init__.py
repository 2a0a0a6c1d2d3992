"""The automatic model: from the data and their roles to a formula, its data frame and the reasons."""
