/* Opens one region and prints its peak memory, so that its run time is nearly all start-up. */
#include <stdio.h>
int main(void) {
  int members = 0;
  long peak = 0;
  char line[256];
#pragma omp parallel reduction(+ : members)
  members++;
  for (FILE *status = fopen("/proc/self/status", "r"); status && fgets(line, sizeof line, status);)
    sscanf(line, "VmHWM: %ld", &peak);
  printf("members %d\npeak_kib %ld\n", members, peak);
}
