"""An analysis or a spotting result, in the forms that other tools read."""
