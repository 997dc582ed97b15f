// The loads and stores that have two names. transfers.h includes this file once for each.

// Whole registers, from and to aligned addresses.

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
void ASCOT_NAME(LoadAlign, )(U& dst, T* src, AddrReg offset = {}, ASCOT_SITE) {
  ASCOT_UNIT.Load(ASCOT_WHERE, dist, dst, nullptr, {src, offset.bytes});
}

template <class T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class U>
void ASCOT_NAME(LoadAlign, )(U& dst, T*& src, int32_t step, ASCOT_SITE) {
  ASCOT_UNIT.Load(ASCOT_WHERE, dist, dst, nullptr,
                  ascot::reg::Step<post>(src, step * ascot::reg::kBytesOf<T>));
}

template <class T = DefaultType, LoadDist dist, class U>
void ASCOT_NAME(LoadAlign, )(U& even, U& odd, T* src, AddrReg offset = {}, ASCOT_SITE) {
  static_assert(dist >= LoadDist::DIST_DINTLV_B8, "two registers need a DIST_DINTLV mode");
  ASCOT_UNIT.Load(ASCOT_WHERE, dist, even, odd.reg, {src, offset.bytes});
}

template <class T = DefaultType, PostLiteral post, LoadDist dist, class U>
void ASCOT_NAME(LoadAlign, )(U& even, U& odd, T*& src, int32_t step, ASCOT_SITE) {
  static_assert(dist >= LoadDist::DIST_DINTLV_B8, "two registers need a DIST_DINTLV mode");
  ASCOT_UNIT.Load(ASCOT_WHERE, dist, even, odd.reg,
                  ascot::reg::Step<post>(src, step * ascot::reg::kBytesOf<T>));
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCOT_NAME(StoreAlign, )(T* dst, U& src, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Store(ASCOT_WHERE, dist, {dst, 0}, src, nullptr, mask.lanes);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCOT_NAME(StoreAlign, )(T* dst, U& src, AddrReg offset, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Store(ASCOT_WHERE, dist, {dst, offset.bytes}, src, nullptr, mask.lanes);
}

template <class T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCOT_NAME(StoreAlign, )(T*& dst, U& src, int32_t step, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Store(ASCOT_WHERE, dist, ascot::reg::Step<post>(dst, step * ascot::reg::kBytesOf<T>),
                   src, nullptr, mask.lanes);
}

template <class T = DefaultType, StoreDist dist, class U>
void ASCOT_NAME(StoreAlign, )(T* dst, U& even, U& odd, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Store(ASCOT_WHERE, dist, {dst, 0}, even, odd.reg, mask.lanes);
}

template <class T = DefaultType, StoreDist dist, class U>
void ASCOT_NAME(StoreAlign, )(T* dst, U& even, U& odd, AddrReg offset, const MaskReg& mask,
                              ASCOT_SITE) {
  ASCOT_UNIT.Store(ASCOT_WHERE, dist, {dst, offset.bytes}, even, odd.reg, mask.lanes);
}

// Eight blocks, with a stride between them. Strides and steps count blocks.

template <class T = DefaultType, DataCopyMode, class U>
void ASCOT_NAME(LoadAlign, )(U& dst, T* src, uint32_t stride, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.LoadBlocks(ASCOT_WHERE, dst, {src, 0}, stride, mask.lanes);
}

template <class T = DefaultType, DataCopyMode, PostLiteral post, class U>
void ASCOT_NAME(LoadAlign, )(U& dst, T*& src, uint32_t stride, uint32_t step, const MaskReg& mask,
                             ASCOT_SITE) {
  ASCOT_UNIT.LoadBlocks(ASCOT_WHERE, dst, ascot::reg::Step<post>(src, 32 * int16_t(step)), stride,
                        mask.lanes);
}

template <class T = DefaultType, DataCopyMode, class U>
void ASCOT_NAME(StoreAlign, )(T* dst, U& src, uint32_t stride, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.StoreBlocks(ASCOT_WHERE, {dst, 0}, src, stride, mask.lanes);
}

template <class T = DefaultType, DataCopyMode, PostLiteral post, class U>
void ASCOT_NAME(StoreAlign, )(T*& dst, U& src, uint32_t stride, uint32_t step, const MaskReg& mask,
                              ASCOT_SITE) {
  ASCOT_UNIT.StoreBlocks(ASCOT_WHERE, ascot::reg::Step<post>(dst, 32 * int16_t(step)), src, stride,
                         mask.lanes);
}

// Masks. Their steps count bytes.

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCOT_NAME(LoadAlign, )(MaskReg& dst, T* src, AddrReg offset = {}, ASCOT_SITE) {
  ASCOT_UNIT.LoadMask(ASCOT_WHERE, dist, dst.lanes, {src, offset.bytes});
}

template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
void ASCOT_NAME(LoadAlign, )(MaskReg& dst, T*& src, int32_t step, ASCOT_SITE) {
  ASCOT_UNIT.LoadMask(ASCOT_WHERE, dist, dst.lanes, ascot::reg::Step<post>(src, step));
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCOT_NAME(StoreAlign, )(T* dst, MaskReg& src, AddrReg offset = {}, ASCOT_SITE) {
  ASCOT_UNIT.StoreMask(ASCOT_WHERE, dist, {dst, offset.bytes}, src.lanes);
}

template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
void ASCOT_NAME(StoreAlign, )(T*& dst, MaskReg& src, int32_t step, ASCOT_SITE) {
  ASCOT_UNIT.StoreMask(ASCOT_WHERE, dist, ascot::reg::Step<post>(dst, step), src.lanes);
}

// Unaligned loads.

template <class T>
void ASCOT_NAME(LoadUnAlignPre, UnAlignPre)(UnalignReg& held, T* src, AddrReg offset = {},
                                            ASCOT_SITE) {
  ASCOT_UNIT.PrepareLoad(ASCOT_WHERE, held.block, {src, offset.bytes});
}

template <class T = DefaultType, class U>
void ASCOT_NAME(LoadUnAlign, UnAlign)(U& dst, UnalignReg& held, T* src, ASCOT_SITE) {
  ASCOT_UNIT.LoadUnaligned(ASCOT_WHERE, dst, &held.block, {src, 0}, VECTOR_REG_WIDTH);
}

template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class U>
void ASCOT_NAME(LoadUnAlign, UnAlign)(U& dst, UnalignReg& held, T*& src, uint32_t step,
                                      ASCOT_SITE) {
  const int64_t bytes = int32_t(step) * ascot::reg::kBytesOf<T>;
  ASCOT_UNIT.LoadUnaligned(ASCOT_WHERE, dst, &held.block, ascot::reg::Step<post>(src, bytes),
                           bytes);
}

template <class T = DefaultType, class U>
void ASCOT_NAME(LoadUnAlign, UnAlign)(U& dst, UnalignReg& held, T* src, AddrReg& offset, uint32_t,
                                      ASCOT_SITE) {
  ASCOT_UNIT.LoadUnaligned(ASCOT_WHERE, dst, &held.block, {src, offset.bytes}, VECTOR_REG_WIDTH);
}

// Unaligned stores.

template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, class U>
void ASCOT_NAME(StoreUnAlign, UnAlign)(T*& dst, U& src, UnalignReg& held, uint32_t count,
                                       ASCOT_SITE) {
  ASCOT_UNIT.StoreUnaligned(ASCOT_WHERE, {dst, 0}, src, &held.block,
                            count * ascot::reg::kBytesOf<T>);
  dst += count;
}

template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>
void ASCOT_NAME(StoreUnAlignPost, UnAlignPost)(T*& dst, UnalignReg& held, int32_t step,
                                               ASCOT_SITE) {
  ASCOT_UNIT.FinishStore(ASCOT_WHERE, held.block,
                         ascot::reg::Step<post>(dst, step * ascot::reg::kBytesOf<T>));
}

template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, class U>
void ASCOT_NAME(StoreUnAlign, UnAlign)(T* dst, U& src, UnalignReg& held, AddrReg& offset,
                                       ASCOT_SITE) {
  ASCOT_UNIT.StoreUnaligned(ASCOT_WHERE, {dst, offset.bytes}, src, &held.block, VECTOR_REG_WIDTH);
  offset.bytes += VECTOR_REG_WIDTH;
}

template <class T>
void ASCOT_NAME(StoreUnAlignPost, UnAlignPost)(T* dst, UnalignReg& held, AddrReg& offset,
                                               ASCOT_SITE) {
  ASCOT_UNIT.FinishStore(ASCOT_WHERE, held.block, {dst, offset.bytes});
}

// This form stores what the last Squeeze kept, at the offset in the AR register.
template <class T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class U,
          class = decltype(U::REG_NUM)>
void ASCOT_NAME(StoreUnAlign, UnAlign)(T* dst, U& src, UnalignReg& held, ASCOT_SITE) {
  ascot::reg::Unit& unit = ASCOT_UNIT;
  unit.StoreUnaligned(ASCOT_WHERE, {dst, unit.stored_bytes}, src, &held.block, unit.squeezed_bytes);
  if (post == PostLiteral::POST_MODE_UPDATE) unit.stored_bytes += unit.squeezed_bytes;
}

template <class T>
void ASCOT_NAME(StoreUnAlignPost, UnAlignPost)(T* dst, UnalignReg& held, ASCOT_SITE) {
  ASCOT_UNIT.FinishStore(ASCOT_WHERE, held.block, {dst, ASCOT_UNIT.stored_bytes});
}

template <class T>
void ASCOT_NAME(StoreUnAlign, UnAlign)(T*& dst, MaskReg& src, UnalignReg& held, ASCOT_SITE) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "the elements must have 16 or 32 bits");
  ASCOT_UNIT.StoreMaskUnaligned(ASCOT_WHERE, {dst, 0}, src.lanes, sizeof(T), held.block);
  dst += 32 / sizeof(T) / sizeof(T);
}

// Elements and blocks by index.

template <class T = DefaultType, class Element, class Index = DefaultType, class U, class V>
void ASCOT_NAME(Gather, Gather)(U& dst, Element* base, V& index, const MaskReg& mask, ASCOT_SITE) {
  static_assert(sizeof(Element) <= sizeof(typename U::ActualT),
                "the elements do not fit the lanes");
  ASCOT_UNIT.Gather(ASCOT_WHERE, dst, base, sizeof(Element), index, mask.lanes);
}

template <class T = DefaultType, class U, class V>
void ASCOT_NAME(GatherB, GatherB)(U& dst, T* base, V& offsets, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.GatherBlocks(ASCOT_WHERE, dst, base, offsets, mask.lanes);
}

template <class T = DefaultType, class Index = DefaultType, class U, class V>
void ASCOT_NAME(Scatter, Scatter)(T* base, U& src, V& index, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Scatter(ASCOT_WHERE, base, src, index, mask.lanes);
}
