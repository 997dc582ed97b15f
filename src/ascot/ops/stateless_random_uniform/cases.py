from typing import Any

from ascot.record.case import Case


def cases(case: Case) -> dict[str, Any]:
    seed = case.choose([42, 0, 2**64 - 1, int.from_bytes(case.rng.bytes(8))])
    # Just short of a carry out of each of the counter's words.
    carries = [2**bits - 1 - int(case.rng.integers(40)) for bits in (32, 64, 96, 128)]
    offset = case.choose([0, 7, *carries, int.from_bytes(case.rng.bytes(16))])
    arguments = {"shape": case.shape, "seed": seed, "offset": offset, "dtype": case.dtype}
    if case.choose([False, False, True]):
        region = tuple(range(start := case.choose([0, 1, 6]), start + n) for n in case.shape)
        whole = tuple(indices.stop + case.choose([0, 3]) for indices in region)
        arguments |= {"shape": whole, "region": region}
    return arguments
