"""The built-in studies, each the design of one paper."""
