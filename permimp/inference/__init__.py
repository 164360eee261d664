"""From numbers measured fold by fold to intervals, p-values and ranks, and the limits they meet."""
