"""Plotly figures of results, for reports and for viewers."""
