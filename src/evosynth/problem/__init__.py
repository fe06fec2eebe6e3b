"""What a search is asked to do: examples, their readers, and measures of error."""
