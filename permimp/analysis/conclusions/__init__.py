"""What the numbers allow a report to conclude."""
