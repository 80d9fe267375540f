/* What /proc says of this process. */
#include "case.h"
#include <dirent.h>

static inline int entries(const char *path) {
  DIR *directory = opendir(path);
  CHECK(directory);
  int count = 0;
  for (struct dirent *entry; (entry = readdir(directory));) count += entry->d_name[0] != '.';
  closedir(directory);
  return count;
}
static inline int thread_count(void) { return entries("/proc/self/task"); }
static inline int descriptor_count(void) { return entries("/proc/self/fd"); }

static inline long kilobytes(const char *field) {
  FILE *status = fopen("/proc/self/status", "r");
  CHECK(status);
  char line[256];
  long size = -1;
  while (fgets(line, sizeof line, status))
    if (!strncmp(line, field, strlen(field))) size = atol(line + strlen(field));
  fclose(status);
  CHECK(size >= 0);
  return size;
}

/* For what may lag, such as a thread's end. It gives up only after far longer than any machine needs. */
#define EVENTUALLY(condition) \
  for (int tries = 0; !(condition); usleep(1000)) CHECK(++tries < 30000 && #condition)
