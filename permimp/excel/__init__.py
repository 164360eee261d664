"""The Excel add-in: ribbon actions, worksheet functions, and its build and installation."""
