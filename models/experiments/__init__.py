"""What a lab runs on its own dataset: one call for each command."""
