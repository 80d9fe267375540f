/* OpenMP locks are held across barriers and regions, while peers test them and wait for them. */
#include "peers.h"
static omp_lock_t lock;

static void held_across_barriers(int team) {
  omp_nest_lock_t nest;
  omp_init_nest_lock(&nest);
  EACH_ROUND {
    int passed = 0;
#pragma omp parallel num_threads(team)
    {
      int owner = omp_get_thread_num() == round % team;
      if (owner) omp_set_lock(&lock), omp_set_nest_lock(&nest);
#pragma omp barrier
      CHECK(omp_test_nest_lock(&nest) == (owner ? 2 : 0));
      if (!owner) CHECK(!omp_test_lock(&lock));
#pragma omp barrier
      if (owner) omp_unset_nest_lock(&nest), omp_unset_nest_lock(&nest);
      else omp_set_lock(&lock);
      CHECK(owner == (passed++ == 0));
      omp_unset_lock(&lock);
    }
    CHECK(passed == team);
  }
  omp_destroy_nest_lock(&nest);
}

int main(void) {
  omp_init_lock(&lock);
  held_across_barriers(with_peers());
  EACH_WAY(omp_set_lock(&lock), (omp_set_lock(&lock), omp_unset_lock(&lock)), omp_unset_lock(&lock))
  return ok();
}
