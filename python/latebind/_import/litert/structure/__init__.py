"""The structure stage, which spells each operator as a few nodes."""
