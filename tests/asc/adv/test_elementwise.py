"""The library's elementwise calls, against Huawei's printed examples and plain formulas."""

import math
import operator

import ml_dtypes
import numpy as np
from helpers.library import Cases, Gives

CASES = Cases()
A950, INF, NAN = "ascend950", math.inf, math.nan
f16, f32 = np.float16, np.float32

# Each is from the call's page. An example that was computed in float16 has fewer digits.
PRINTED = {
    "floor": ([-1.5, -0.5, 0.5, 5.5], [-2, -1, 0, 5]),
    "ceil": ([-1.1, 0, 0.9, 5.9], [-1, 0, 1, 6]),
    "trunc": ([9.33, -8.07, -6.38], [9, -8, -6]),
    "frac": ([9.33, -8.07, -6.38], [0.33, -0.07, -0.38]),
    "round": ([6.6, -4.3, -8.6, 0.49426016], [7, -4, -9, 0]),
    "sign": ([-INF, -2, -0.0, 0, NAN, 2, INF], [-1, -1, 0, 0, 0, 1, 1]),
    "tanh": ([-2.55, 0, 2.54], [-0.9878992, 0, 0.98761402]),
    "asin": ([0.001, 0.253, -1], [0.001, 0.255780, -1.570796]),
    "acos": ([0, 0.253, -1, 1], [1.570796, 1.315016, 3.141593, 0]),
    "atan": ([-2.56, 0, 2.55], [-1.19847027, 0, 1.19717361]),
    "sinh": ([-2.56, 2.55], [-6.434, 6.37]),
    "cosh": ([0.02, 2.52, -11.089], [1.0002, 6.254528, 32723.625]),
    "asinh": ([0.1, 51], [0.099834, 4.625069]),
    "acosh": ([-1, 0, 1, 2, 4], [NAN, NAN, 0, 1.316958, 2.063437]),
    "atanh": ([0.02, 0.99, 1, 1.01], [0.020003, 2.646650, INF, NAN]),
    "cos": ([0, 0.02, 5.11], [1, 0.999800026, 0.387216508]),
    "erf": ([2.015634, -0.2151161, 2.5], [0.99563545, -0.23903976, 0.9995931]),
    "erfc": ([0, 1, 2, 3], [1, 0.15729921, 4.6777348e-3, 2.2090497e-5]),
    "lgamma": ([0, 0.01, 0.04], [INF, 4.599480, 3.197078]),
    "digamma": ([5.3675685, 0.26528683, -2.872628], [1.5843406, -3.978809, -6.2081366]),
    "log10": ([712.7535, 9313.082], [2.8529394, 3.9690933]),
    "sigmoid": ([-100, -10, -1, -0.5], [0, 0.0000454, 0.26894142, 0.37754067]),
    "silu": ([-100, -10, -5, -1], [0, -0.00045398, -0.03346425, -0.2689414]),
    "gelu": ([-2.56, -1.9, -1.406], [-0.01295471, -0.05453491, -0.11254883]),
    "faster_gelu": ([-1.83887, 3.12891, -0.620605], [-0.0769653, 3.11328, -0.160034]),
    "faster_gelu_v2": ([-1.251, 1.074, -6.137], [-0.1411, 0.916, 0]),
}
IN_FLOAT16 = "tanh atan sinh gelu faster_gelu faster_gelu_v2"
for name, (x, y) in PRINTED.items():
    tolerance = 2e-3 if name in IN_FLOAT16.split() else 1e-5
    CASES.add(f"{name}(y, x, {len(x)})", y=Gives(y, tolerance=tolerance), x=f32(x))


def each(function, *arrays):
    return [function(*map(float, items)) for items in zip(*arrays, strict=True)]


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def gelu(x):
    return x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


TMP = np.zeros(4096, np.uint8)
for dtype in (f16, f32):
    a, b = np.linspace(-3, 3, 32).astype(dtype), np.linspace(0.25, 2, 32).astype(dtype)
    for call, formula in {
        "sin(y, a)": lambda a, b: math.sin(a),
        "tan(y, a, 32, tmp)": lambda a, b: math.tan(a),
        "log(y, b)": lambda a, b: math.log(b),
        "log2(y, b, temp_buffer=tmp)": lambda a, b: math.log2(b),
        "exp(y, a, 32, 10, tmp)": lambda a, b: math.exp(a),
        "exp(y, a, 32, 1)": lambda a, b: math.exp(math.floor(a)) * (1 + a % 1),
        "fmod(y, a, b)": math.fmod,
        "power(y, b, a)": lambda a, b: b**a,
        "power(y, a, 3)": lambda a, b: a**3,
        "power(y, 2, a, 32, tmp)": lambda a, b: 2**a,
        "clamp_max(y, a, 1, 32)": lambda a, b: min(a, 1),
        "clamp_min(y, a, 1, 32, tmp)": lambda a, b: max(a, 1),
        "axpy(y, a, 3, 32, tmp)": lambda a, b: 7 + 3 * a,
        "gelu(y, a, 32, tmp, high_precision=True)": lambda a, b: gelu(a),
        "swish(y, a, 32, 1.5)": lambda a, b: a * sigmoid(1.5 * a),
        "geglu(y, b, a)": lambda a, b: b * gelu(a),
        "reglu(y, b, a, 32)": lambda a, b: b * max(a, 0),
        "swiglu(y, b, a, 0.5)": lambda a, b: b * a * sigmoid(0.5 * a),
    }.items():
        CASES.add(call, y=Gives(each(formula, a, b), dtype), a=a, b=b, tmp=TMP)

CASES.add("round(y, x, 4)", y=Gives([0, 2, 2, -4]), x=f32([0.5, 1.5, 2.5, -3.5]))
CASES.add(
    "power(y, a, b, 7)",
    y=Gives([16, 27, 1296, 0, 1, -1, 1], np.int32),
    a=np.int32([2, 3, 6, 2, 1, -1, 0]),
    b=np.int32([4, 3, 4, -1, -5, -3, 0]),
)
p, q = np.int16([0, 1, -1, 0x5A5A, 12]), np.int16([0, 0, 255, 0x0FF0, 10])
CASES.add("xor(y, p, q, 5)", y=Gives([0, 1, -256, 0x55AA, 6], np.int16), p=p, q=q)

for call, formula in {
    "bitwise_and(y, p, q, 5)": operator.and_,
    "bitwise_or(y, p, q, 5)": operator.or_,
    "bitwise_xor(y, p, q, 5)": operator.xor,
    "bitwise_not(y, p, 5)": lambda p, q: -1 - p,
    "clamp(y, p, 0, q, 5)": lambda p, q: min(max(p, 0), q),
}.items():
    CASES.add(call, A950, y=Gives([*map(formula, p.tolist(), q.tolist())], np.int16), p=p, q=q)

for call, truths in {
    "logical_and(y, p, q, 5)": [0, 0, 1, 1, 1],
    "logical_or(y, p, q, 5)": [0, 1, 1, 1, 1],
    "logical_xor(y, p, q, 5)": [0, 1, 0, 0, 0],
    "logical_not(y, p, 5)": [1, 0, 0, 0, 0],
    "logical_ands(y, p, 3, 5)": [0, 1, 1, 1, 1],
    "logical_ors(y, q, p, 5)": [0, 0, 1, 1, 1],  # only the first element of `p` counts
}.items():
    CASES.add(call, A950, y=Gives(truths, np.uint8), p=p, q=q)

ODD = f32([NAN, INF, -INF, 0, 3])
CASES.add("is_nan(y, x, 5)", A950, y=Gives([1, 0, 0, 0, 0]), x=ODD)
CASES.add("is_inf(y, x, 5)", A950, y=Gives([0, 1, 1, 0, 0]), x=ODD)
CASES.add("is_finite(y, x, 5)", A950, y=Gives([0, 0, 0, 1, 1]), x=ODD)
CASES.add("where(y, x, 9, c, 5)", A950, y=Gives([9, INF, 9, 0, 9]), x=ODD, c=np.uint8([0, 1] * 3))
CASES.add("rint(y, x, 3)", A950, y=Gives([0, 2, 2]), x=f32([0.5, 1.5, 2.5]))
bf16 = ml_dtypes.bfloat16
legs = {"a": np.array([3, 5], bf16), "b": np.array([4, -12], bf16)}
CASES.add("hypot(y, a, b, 2)", A950, y=Gives([5, 13], bf16), **legs)
# In float32 the product would lose its 2**-24, and the result would be 0.
near_one = {"a": f32([1 + 2**-12]), "c": f32([-1 - 2**-11])}
CASES.add("fma(y, a, a, c, 1)", A950, y=Gives([2**-24], tolerance=1e-9), **near_one)
angles = f32([0, 1, 100000])
sines, cosines = Gives(each(math.sin, angles)), Gives(each(math.cos, angles))
CASES.add("sin_cos(s, c, x, 3)", A950, s=sines, c=cosines, x=angles)
reduced = "config=adv.SinConfig(adv.SinAlgo.RADIAN_REDUCTION)"
CASES.add(f"sin(s, x, 3, {reduced})", A950, s=sines, x=angles)


def test_values(kernels, number):
    CASES.check(kernels, number)


def test_the_export_gives_the_same_bits(exported, number):
    exported.run(number)
