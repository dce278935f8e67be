"""One module for each subject. Every module here is loaded; see docs/adding-a-rule.md."""
