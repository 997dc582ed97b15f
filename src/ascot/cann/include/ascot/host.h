// For a C++ compiler that is given only this folder, as $ASCEND_HOME_PATH/include.
#include "../../../ascendc/include/ascot/host.h"
