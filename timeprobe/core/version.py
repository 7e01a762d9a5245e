"""The package's version, and that of the formats it writes."""

VERSION = "1.0.0"
FORMAT = 1
