"""Other people's code: CANN operator folders, whole programs, and the runtime that they call."""
