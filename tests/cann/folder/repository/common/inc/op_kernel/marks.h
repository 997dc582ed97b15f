#pragma once
constexpr int kSharedMark = 900;
