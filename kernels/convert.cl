// Converts between YUV and RGB, or from one YUV matrix to another. Arguments and launch: see rgb.h.

#include "rgb.h"

KERNEL recolour(RGB_PLANES) {
    READ_RGB(colour);
    WRITE_RGB(colour);
}
