"""How much input is taken. Each limit lies well above what a cluster of 150,000 pods needs."""

MIB = 1 << 20

INPUT_BYTES = 4096 * MIB
"""All files together, after decompression."""
COMPRESSION_RATIO = 400
"""Dumps shrink 10 to 100 times. It applies once `ALWAYS_UNPACKED_BYTES` have come out."""
ALWAYS_UNPACKED_BYTES = 64 * MIB
ARCHIVE_DEPTH = 4
"""Layers of packing; a .tar.gz has two."""
FILES = 1_000_000
NESTING = 200
ALIAS_BYTES = 8 * MIB
"""What YAML aliases may expand to, besides `ALIAS_RATIO` times the text that came before them."""
ALIAS_RATIO = 20
TEXT_BYTES = 64 * MIB
"""Pasted text, all files together."""
LINE_CHARACTERS = MIB
"""One line of pasted text. JSON and YAML may be all one line."""
LOG_BYTES = MIB
"""Of a longer log, the start and the end are kept."""
LOG_LINE_CHARACTERS = 16384


def size_in_words(size: int) -> str:
    return f"{size // (1024 * MIB)} GiB" if size >= 1024 * MIB else f"{size / MIB:g} MiB"
