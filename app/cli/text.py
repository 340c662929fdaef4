"""Showing text that came from outside, such as a file's name, in a terminal."""


def printable(text: str) -> str:
    r"""The text on one line, with the characters that a terminal would act on spelled out.

    >>> print(printable("é\x1b[2J\n.mp4"))
    é\x1b[2J\n.mp4
    """
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
