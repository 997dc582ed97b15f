#pragma once
int SharedBlocks();
