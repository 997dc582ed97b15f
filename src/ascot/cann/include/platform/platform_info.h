#pragma once

#include "platform_infos_def.h"
