"""Real English text that needs no download: the prose of Python's language reference."""

from pydoc_data.topics import topics


def read_prose() -> str:
    """Leaves out headings, code and tables, and the paragraphs that topics share."""
    paragraphs = (text for name in sorted(topics) for text in topics[name].split("\n\n"))
    plain = (
        " ".join(text.split())
        for text in paragraphs
        if text[:1].isupper() and text.endswith(".") and len(text) > 200
    )
    return "\n\n".join(dict.fromkeys(plain))
