"""A Document as an HTML, Markdown or Word file."""
