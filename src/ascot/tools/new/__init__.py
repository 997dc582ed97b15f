"""`ascot new`: a project that passes `ascot verify` at once."""
