"""What the report of a paper's study adds to the usual one: its claims beside the results, and its figures."""
