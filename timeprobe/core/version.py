"""The package's version, and that of the formats it writes."""

VERSION = "0.1.0"
FORMAT = 1
