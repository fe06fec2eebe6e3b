"""Fresh inputs that look like the examples' own. A shape is read off some values, and draws more."""
