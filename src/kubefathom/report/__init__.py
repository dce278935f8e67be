"""Results as text, JSON, Markdown, HTML, SARIF and metrics."""
