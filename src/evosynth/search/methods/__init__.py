"""The published methods that the default search does not use. Each is imported only when a setting names it."""
