"""Library calls: routines that Ascend C builds from several instructions."""

from ascot.asc.adv._philox_random import philox_random
from ascot.asc.adv._sign import sign

__all__ = ["philox_random", "sign"]
