#include "trips.c"
