/* Static loops that cannot be carried, with fewer iterations than members. A member that has none need not be woken,
   but every iteration runs on its member's own thread, and whatever else a member does must still happen. */
#include "case.h"
enum { FULL = 3 * MOST_MEMBERS };
static pid_t threads[MOST_MEMBERS];
static int runs[FULL], member_of[FULL], team;

static OPAQUE void note(int i) {
  int me = omp_get_thread_num();
  CHECK(omp_get_num_threads() == team && gettid() == threads[me]);
  runs[i]++, member_of[i] = me;
}
static void (*volatile visit)(int) = note;

/* Up to one iteration for each member, they go to the first members in order. */
static void expect(int count) {
  for (int i = 0; i < FULL; i++) CHECK(runs[i] == (i < count) && (i >= count || count > team || member_of[i] == i));
  memset(runs, 0, sizeof runs);
}

static OPAQUE void loops(int count) {
#pragma omp parallel for num_threads(team)
  for (int i = 0; i < count; i++) visit(i);
  expect(count);

#pragma omp parallel for num_threads(team) schedule(static, 1)
  for (size_t i = count; i > 0; i--) visit(count - i);
  expect(count);

  int sum = 0;
#pragma omp parallel for num_threads(team) reduction(+ : sum)
  for (int i = 0; i < count; i++) visit(i), sum += i + 1;
  CHECK(sum == count * (count + 1) / 2);
  expect(count);
}

static OPAQUE void loops_and_more(int count) {
  int present[MOST_MEMBERS] = {0};
#pragma omp parallel num_threads(team)
  {
#pragma omp for nowait
    for (int i = 0; i < count; i++) visit(i);
    present[omp_get_thread_num()]++;
  }
  expect(count);
  for (int member = 0; member < team; member++) CHECK(present[member] == 1);

  /* The member with work is not always among the first. */
#pragma omp parallel num_threads(team)
  if (omp_get_thread_num() == count % team) visit(0);
  CHECK(runs[0] == 1 && member_of[0] == count % team);
  runs[0] = 0;
}

int main(void) {
  team = omp_get_max_threads() + 1;
  learn_threads(team, threads);
  /* A long stretch first, so that the runtime comes to expect idle members. */
  for (int round = 0; round < QUIET / 4; round++) loops(1), loops_and_more(1);
  for (int round = 0; round < QUIET / 4; round++) {
    int count = round / 2 % (team + 2);
    loops(round % 2 ? FULL : count), loops_and_more(round % 2 ? FULL : count);
  }
  for (int count = team; count >= 0; count--) loops(count), loops_and_more(count);
  return ok();
}
