"""Each module draws the functions and the options for one kind of transform."""
