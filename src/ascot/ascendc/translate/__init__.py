"""Python to Ascend C.

`source` and `flow` read a function, `functions` translates it for its argument types through
`statements` and `expressions`, and `program` names and orders the definitions that result.
"""
