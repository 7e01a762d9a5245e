"""Word and phrase lists."""
