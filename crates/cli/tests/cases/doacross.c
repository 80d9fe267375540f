/* A wavefront, in which each cell waits for the one above it and the one to its left, under every schedule. */
#include "case.h"
enum { ROWS = 8, COLUMNS = 6, PATHS = 792 };
static volatile int rows = ROWS;
#define WAVEFRONT(type, ...)                                         \
  for (int round = 0; round < 2; round++) {                          \
    int paths[ROWS + 1][COLUMNS + 1] = {{0, 1}};                     \
    type end = rows + 1;                                             \
    OMP(parallel for ordered(2) schedule(__VA_ARGS__))               \
    for (type i = 1; i < end; i++)                                   \
      for (int j = 1; j <= COLUMNS; j++) {                           \
        OMP(ordered depend(sink : i - 1, j) depend(sink : i, j - 1)) \
        paths[i][j] = paths[i - 1][j] + paths[i][j - 1];             \
        OMP(ordered depend(source))                                  \
      }                                                              \
    CHECK(paths[ROWS][COLUMNS] == PATHS);                            \
  }
int main(void) {
  WAVEFRONT(int, static)
  WAVEFRONT(int, static, 1)
  WAVEFRONT(int, dynamic)
  WAVEFRONT(int, dynamic, 3)
  WAVEFRONT(int, guided)
  WAVEFRONT(int, runtime)
  return ok();
}
