/* Prints the settings that a region runs with. */
#include "../case.h"
int main(void) {
  omp_sched_t kind;
  int chunk, members = 0;
#pragma omp parallel reduction(+ : members)
  members++;
  omp_get_schedule(&kind, &chunk);
  printf("members %d, schedule %#x %d, levels %d, limit %d, binding %d, places %d, dynamic %d\n", members, kind, chunk,
         omp_get_max_active_levels(), omp_get_thread_limit(), omp_get_proc_bind(), omp_get_num_places(),
         omp_get_dynamic());
}
