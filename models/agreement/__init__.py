"""How measured frames agree with a coder's: section 2.4 and Table 1 of Yan et al."""
