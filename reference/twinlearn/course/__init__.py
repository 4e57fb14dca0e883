"""Tools for reading beside the lecture notes: show, explain, claims and homework."""
