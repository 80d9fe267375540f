#include "loops.c"
