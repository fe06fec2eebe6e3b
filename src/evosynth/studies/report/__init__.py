"""Reports: statistics, tables, figures and one self-contained page."""
