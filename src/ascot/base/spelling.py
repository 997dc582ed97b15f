def spelling(name: str) -> str:
    """What "MaskedScatter", "masked_scatter" and "masked-scatter" have in common."""
    return "".join(name.split()).lower().replace("_", "").replace("-", "")
