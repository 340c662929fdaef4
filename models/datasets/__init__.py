"""Reading a folder of clips and its coding sheet, as a lab holds them."""
