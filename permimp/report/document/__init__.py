"""A report in one language and no format yet, and how the templates’ tags become one."""
