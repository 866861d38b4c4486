"""Users' text files, however they were saved."""

from bs4 import UnicodeDammit


def decoded_lines(content: bytes) -> list[str]:
    """The lines of a file's `content`: UTF-8, Excel's UTF-16, or Windows' own encoding."""
    return (
        UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    ).splitlines()
