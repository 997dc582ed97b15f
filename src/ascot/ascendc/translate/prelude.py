"""The few C++ definitions that give Python's meaning. An export holds only those that it uses.

INLINE stands for the side's qualifiers, and @name for another of these.
"""

_SHAPE_INFO = """
INLINE AscendC::{0} @{1}(uint32_t first_axis, \
uint32_t src_last_axis, uint32_t mask_last_axis) {{
    AscendC::{0} info;
    info.firstAxis = first_axis;
    info.srcLastAxis = src_last_axis;
    info.maskLastAxis = mask_last_axis;
    return info;
}}"""

SUPPORT = {
    "floor_div": """
// Python's //, which rounds down.
INLINE constexpr int64_t @floor_div(int64_t a, int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}""",
    "quotient": """
// int(a / b), which rounds toward zero.
INLINE constexpr int64_t @quotient(int64_t a, int64_t b) { return a / b; }""",
    "quotient_up": """
// math.ceil(a / b).
INLINE constexpr int64_t @quotient_up(int64_t a, int64_t b) {
    return a / b + (a % b != 0 && (a < 0) == (b < 0));
}""",
    "floor_mod": """
// Python's %, which has the sign of b.
INLINE constexpr int64_t @floor_mod(int64_t a, int64_t b) {
    return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
}""",
    "shifted_left": """
INLINE constexpr int64_t @shifted_left(int64_t a, int64_t bits) {
    return bits < 64 ? static_cast<int64_t>(static_cast<uint64_t>(a) << bits) : 0;
}""",
    "shifted_right": """
INLINE constexpr int64_t @shifted_right(int64_t a, int64_t bits) {
    return a >> (bits < 63 ? bits : 63);
}""",
    "minimum": "INLINE constexpr int64_t @minimum(int64_t a, int64_t b) { return b < a ? b : a; }",
    "maximum": "INLINE constexpr int64_t @maximum(int64_t a, int64_t b) { return b > a ? b : a; }",
    "absolute": "INLINE constexpr int64_t @absolute(int64_t a) { return a < 0 ? -a : a; }",
    "float_minimum": """
INLINE constexpr float @float_minimum(float a, float b) { return b < a ? b : a; }""",
    "float_maximum": """
INLINE constexpr float @float_maximum(float a, float b) { return b > a ? b : a; }""",
    "float_absolute": """
INLINE constexpr float @float_absolute(float a) { return a <= 0.0f ? 0.0f - a : a; }""",
    "is_nan": "INLINE bool @is_nan(float a) { return a != a; }",
    "is_infinite": """
INLINE bool @is_infinite(float a) { return @float_absolute(a) > 3.40282347e38f; }""",
    "is_finite": """
INLINE bool @is_finite(float a) { return @float_absolute(a) <= 3.40282347e38f; }""",
    "rounded_down": """
// math.floor.
INLINE int64_t @rounded_down(float a) {
    const int64_t whole = static_cast<int64_t>(a);
    return whole - (a < static_cast<float>(whole));
}""",
    "rounded_up": """
// math.ceil.
INLINE int64_t @rounded_up(float a) { return -@rounded_down(-a); }""",
    "rounded": """
// Python's round, which takes a half to the even neighbour.
INLINE int64_t @rounded(float a) {
    const int64_t whole = static_cast<int64_t>(a);
    const float rest = @float_absolute(a - static_cast<float>(whole));
    const bool is_away = rest > 0.5f || (rest == 0.5f && whole % 2 != 0);
    return is_away ? whole + (a < 0.0f ? -1 : 1) : whole;
}""",
    "power": """
// Python's **, for an exponent that is not negative.
template <typename T>
INLINE constexpr T @power(T base, int64_t exponent) {
    T result = exponent % 2 != 0 ? base : 1;
    for (exponent /= 2; exponent > 0; exponent /= 2) {
        base *= base;
        result *= exponent % 2 != 0 ? base : 1;
    }
    return result;
}""",
    "common_divisor": """
// math.gcd.
INLINE constexpr int64_t @common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return @absolute(a);
}""",
    "in_range": """
// Whether a range has yet to reach its stop, for a step of either sign.
INLINE constexpr bool @in_range(int64_t i, int64_t stop, int64_t step) {
    return step > 0 ? i < stop : i > stop;
}""",
    "wrap_index": """
// A negative index counts from the end.
INLINE constexpr int64_t @wrap_index(int64_t i, int64_t size) { return i < 0 ? i + size : i; }""",
    "size_of": """
// sizeof, but signed.
template <typename T>
constexpr int64_t @size_of = sizeof(T);""",
    "to_float": """
// The scalar unit has no cast from bfloat16_t.
template <typename T>
INLINE float @to_float(T value) {
    if constexpr (AscendC::Std::is_same<T, bfloat16_t>::value) {
        return AscendC::ToFloat(value);
    } else {
        return static_cast<float>(value);
    }
}""",
    "from_float": """
// The scalar unit has no cast to bfloat16_t.
template <typename T>
INLINE T @from_float(float value) {
    if constexpr (AscendC::Std::is_same<T, bfloat16_t>::value) {
        return AscendC::ToBfloat16(value);
    } else {
        return static_cast<T>(value);
    }
}""",
    "select_shape_info": _SHAPE_INFO.format("SelectWithBytesMaskShapeInfo", "select_shape_info"),
    "drop_out_shape_info": _SHAPE_INFO.format("DropOutShapeInfo", "drop_out_shape_info"),
    "Padding": """
// Python's DataCopyPadParams. Its value is a number, which each copy converts for its own dtype.
template <typename Number>
struct @Padding {
    bool isPad;
    uint32_t leftPadding;
    uint32_t rightPadding;
    Number paddingValue;
};""",
    "bits_of": """
template <typename T>
INLINE uint64_t @bits_of(T value) {
    const uint8_t* bytes = reinterpret_cast<const uint8_t*>(&value);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < sizeof(T); ++i) {
        bits |= static_cast<uint64_t>(bytes[i]) << (8 * i);
    }
    return bits;
}""",
    "viewed_as": """
// The same bytes of GM, as another dtype.
template <typename U, typename T>
INLINE AscendC::GlobalTensor<U> @viewed_as(const AscendC::GlobalTensor<T>& tensor) {
    __gm__ U* start = reinterpret_cast<__gm__ U*>(tensor.GetPhyAddr(0));
    AscendC::GlobalTensor<U> view;
    view.SetGlobalBuffer(start, tensor.GetSize() * sizeof(T) / sizeof(U));
    return view;
}""",
    "flush_cache": """
template <AscendC::CacheLine lines, AscendC::DcciDst memory, template <typename> class Tensor, \
typename T>
INLINE void @flush_cache(const Tensor<T>& tensor) {
#if __CCE_AICORE__ == 200
    // A 310P caches only GM, and its call has no DcciDst.
    if constexpr (AscendC::Std::is_same<Tensor<T>, AscendC::GlobalTensor<T>>::value) {
        AscendC::DataCacheCleanAndInvalid<T, lines>(tensor);
    } else if constexpr (lines == AscendC::CacheLine::ENTIRE_DATA_CACHE) {
        AscendC::DataCacheCleanAndInvalid<T, lines>(AscendC::GlobalTensor<T>());
    }
#else
    AscendC::DataCacheCleanAndInvalid<T, lines, memory>(tensor);
#endif
}""",
    "AtomicConfig": """
struct @AtomicConfig {
    uint16_t type;
    uint16_t op;
};""",
    "atomic_config": """
INLINE @AtomicConfig @atomic_config() {
    @AtomicConfig config;
    AscendC::GetStoreAtomicConfig(config.type, config.op);
    return config;
}""",
    "TensorDesc": """
// A TensorDesc that has its own room for a shape.
template <typename T>
struct @TensorDesc : AscendC::TensorDesc<T> {
    INLINE @TensorDesc() { this->SetShapeAddr(sizes); }
    uint64_t sizes[8];
};""",
    "trans_data": """
template <const AscendC::TransDataConfig& config, typename... Tensors>
INLINE void @trans_data(const uint32_t (&sizes)[5], const Tensors&... tensors) {
    using AscendC::DataFormat, AscendC::MakeLayout, AscendC::MakeShape, AscendC::MakeStride;
    constexpr uint32_t SIDE = 16;
    constexpr bool PACKS = config.srcFormat == DataFormat::NCDHW;
    const uint32_t n = sizes[0], c = sizes[1], d = sizes[2], h = sizes[3], w = sizes[4];
    const uint32_t n1 = (n + SIDE - 1) / SIDE, c1 = (c + SIDE - 1) / SIDE;
    auto plain = MakeLayout(MakeShape(n, c, d, h, w), MakeStride());
    auto images = MakeLayout(MakeShape(n, d, c1, h, w, SIDE), MakeStride());
    auto filters = MakeLayout(MakeShape(d, c1, h, w, n1, SIDE, SIDE), MakeStride());
    using Plain = decltype(plain);
    using Images = decltype(images);
    using Filters = decltype(filters);
    if constexpr (PACKS && config.dstFormat == DataFormat::NDC1HWC0) {
        AscendC::TransDataParams<Plain, Images> params{plain, images};
        AscendC::TransData<config>(tensors..., params);
    } else if constexpr (PACKS) {
        AscendC::TransDataParams<Plain, Filters> params{plain, filters};
        AscendC::TransData<config>(tensors..., params);
    } else if constexpr (config.srcFormat == DataFormat::NDC1HWC0) {
        AscendC::TransDataParams<Images, Plain> params{images, plain};
        AscendC::TransData<config>(tensors..., params);
    } else {
        AscendC::TransDataParams<Filters, Plain> params{filters, plain};
        AscendC::TransData<config>(tensors..., params);
    }
}""",
    # The rest are for the host.
    "ge_dtype": """
INLINE ge::DataType @ge_dtype(@DataType dtype) {
    constexpr ge::DataType TYPES[] = {
        ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE, ge::DT_INT8, ge::DT_INT16,
        ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
    return TYPES[static_cast<int>(dtype)];
}""",
    "DataType": """
enum class @DataType {
    float16, bfloat16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64
};""",
    "Status": """
// Why a call is refused. The first reason is kept, and the results after it mean nothing.
struct @Status {
    std::string reason;

    bool failed() const { return !reason.empty(); }
    void fail(const std::string& why)
    {
        if (!failed()) {
            reason = why.empty() ? "the call is refused" : why;
        }
    }
};""",
    "shown": """
// A number, a string or a shape, for a message.
template <typename T>
INLINE std::string @shown(const T& value) {
    std::ostringstream text;
    if constexpr (std::is_same_v<T, @Shape>) {
        text << "(";
        for (size_t axis = 0; axis < value.size(); ++axis) {
            text << (axis == 0 ? "" : ", ") << value[axis];
        }
        text << ")";
    } else if constexpr (std::is_integral_v<T>) {
        text << +value;
    } else {
        text << value;
    }
    return text.str();
}""",
    "present": """
// An optional input, in a place that needs it.
template <typename T>
INLINE T @present(@Status& status, const std::optional<T>& input) {
    if (!input) {
        status.fail("an optional input is used, but it is absent");
    }
    return input.value_or(T{});
}""",
    "nonzero": """
template <typename T>
INLINE T @nonzero(@Status& status, T value) {
    if (value == 0) {
        status.fail("division by zero");
        return 1;
    }
    return value;
}""",
    "finite_result": """
INLINE float @finite_result(@Status& status, float value) {
    if (!std::isfinite(value)) {
        status.fail("a math function's result is not a finite number");
        return 1.0f;
    }
    return value;
}""",
    "list_index": """
INLINE int64_t @list_index(@Status& status, int64_t index, int64_t length) {
    if (index < -length || index >= length) {
        status.fail("an index is outside its list");
        return 0;
    }
    return @wrap_index(index, length);
}""",
    "checked": """
// A Struct refuses a value that its field cannot hold.
template <typename T>
INLINE T @checked(@Status& status, int64_t value) {
    const T field = static_cast<T>(value);
    if (static_cast<int64_t>(field) != value || (field > 0) != (value > 0)) {
        status.fail(std::to_string(value) + " does not fit its field");
    }
    return field;
}""",
    "element_size": """
INLINE int64_t @element_size(@DataType dtype) {
    constexpr int64_t SIZES[] = {2, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8};
    return SIZES[static_cast<int>(dtype)];
}""",
    "Shape": "using @Shape = std::vector<int64_t>;",
    "rank_of": """
INLINE int64_t @rank_of(const @Shape& shape) { return static_cast<int64_t>(shape.size()); }""",
    "dimension": """
INLINE int64_t @dimension(@Status& status, const @Shape& shape, int64_t axis) {
    if (axis < -@rank_of(shape) || axis >= @rank_of(shape)) {
        status.fail("a shape has no axis " + std::to_string(axis));
        return 1;
    }
    return shape[@wrap_index(axis, @rank_of(shape))];
}""",
    "of_rank": """
// A shape that is unpacked into so many names.
INLINE @Shape @of_rank(@Status& status, const @Shape& shape, int64_t rank) {
    if (@rank_of(shape) != rank) {
        status.fail("a shape must have " + std::to_string(rank) + " axes");
        return @Shape(rank, 1);
    }
    return shape;
}""",
    "sliced": """
// Python's shape[start:stop].
INLINE @Shape @sliced(const @Shape& shape, int64_t start, int64_t stop) {
    const int64_t rank = @rank_of(shape);
    start = @minimum(@maximum(@wrap_index(start, rank), 0), rank);
    stop = @minimum(@maximum(@wrap_index(stop, rank), start), rank);
    return @Shape(shape.begin() + start, shape.begin() + stop);
}""",
    "joined": """
INLINE @Shape @joined(@Shape first, const @Shape& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}""",
    "product": """
INLINE int64_t @product(const @Shape& shape) {
    int64_t result = 1;
    for (const int64_t size : shape) {
        result *= size;
    }
    return result;
}""",
}
