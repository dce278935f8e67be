"""Keeps a cause within its length without cutting a sentence in two."""

from kubefathom.diagnosis.cause import LONGEST_CAUSE


def fitted(essential: str, *optional: str) -> str:
    """The essential text, then each optional sentence for which there is still room."""
    text = essential
    for sentence in filter(None, optional):
        if len(text) + 1 + len(sentence) <= LONGEST_CAUSE:
            text = f"{text} {sentence}"
    return text
