"""Runs both calls in each row of docs/coming-from*.md, and checks the row's claim."""
