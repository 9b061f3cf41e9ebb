"""Each file format has a module that opens it as a `Source`, and a library that parses it."""
