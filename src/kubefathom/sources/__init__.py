"""The only code that reads the outside: API servers, files, pasted text and AWS."""
