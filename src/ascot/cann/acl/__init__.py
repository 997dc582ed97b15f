"""ACL, CANN's host runtime, served to a whole program. Each function has its C name."""
