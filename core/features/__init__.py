"""What the papers compute from a measured clip: MDMO, and the CLM and LBP curves."""
