"""Graphviz and Plotly figures of a trace. Nothing here needs gradio."""
