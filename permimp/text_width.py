"""How much room a text takes, where a Chinese character is as wide as two Latin ones."""

from unicodedata import east_asian_width


def display_width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
