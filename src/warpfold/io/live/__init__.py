"""Reading samples as they come: `lines` of text, a `source` of chunks, and a `cutter` of windows.

The rules are those for files, as far as they can be kept without seeing ahead.
"""
