"""Results to a thesis chapter.

`content` words them, `document` numbers and links the words, and `render` writes each format.
"""
