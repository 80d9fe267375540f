/* With OMP_PLACES=threads, members get the places and partitions that their policy promises. */
#include "case.h"
#include <sched.h>
int main(void) {
  int places = omp_get_num_places(), team = places < 8 ? places : 8;
  CHECK(places > 0 && places == omp_get_num_procs() && omp_get_proc_bind() == omp_proc_bind_true);
  EACH_ROUND {
#pragma omp parallel num_threads(team) proc_bind(close)
    {
      int me = omp_get_thread_num(), cpu;
      CHECK(omp_get_place_num() == me && omp_get_partition_num_places() == places);
      CHECK(omp_get_place_num_procs(me) == 1);
      omp_get_place_proc_ids(me, &cpu);
      /* Binding may be relaxed under load, but never to a set without the member's place. */
      cpu_set_t allowed;
      if (LATE && !sched_getaffinity(0, sizeof allowed, &allowed)) CHECK(CPU_ISSET(cpu, &allowed));
    }
  }
  for (int round = 0; round < 20; round++) {
    int shared_out = 0;
#pragma omp parallel num_threads(team) proc_bind(spread) reduction(+ : shared_out)
    shared_out += omp_get_partition_num_places();
    CHECK(shared_out == places);
#pragma omp parallel proc_bind(master)
    CHECK(omp_get_place_num() == 0);
  }
  return ok();
}
