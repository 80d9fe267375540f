/* Allocators keep their alignment, pool size and fallback, and each member has its own default. */
#include "case.h"
#include <stdint.h>
static OPAQUE int aligned(void *volatile block, size_t to) { return block && (uintptr_t)block % to == 0; }

static void pools(void) {
  omp_alloctrait_t traits[] = {{omp_atk_pool_size, 4096}, {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t strict = omp_init_allocator(omp_default_mem_space, 2, traits);
  omp_allocator_handle_t lenient = omp_init_allocator(omp_default_mem_space, 1, traits);
  void *first = omp_alloc(3000, strict), *spilled = omp_alloc(9000, lenient);
  CHECK(first && spilled && !omp_alloc(3000, strict) && !omp_alloc(0, strict));
  omp_free(first, omp_null_allocator), omp_free(spilled, lenient);
  CHECK((first = omp_alloc(3000, strict)));
  omp_free(first, strict);
  omp_destroy_allocator(strict), omp_destroy_allocator(lenient);
}

int main(void) {
  CHECK(omp_get_default_allocator() == omp_large_cap_mem_alloc);
  pools();
  omp_allocator_handle_t wide =
      omp_init_allocator(omp_default_mem_space, 1, (omp_alloctrait_t[]){{omp_atk_alignment, 512}});
  EACH_ROUND {
    int copy = round;
#pragma omp parallel firstprivate(copy) allocate(wide : copy)
    {
      omp_allocator_handle_t chosen = omp_get_thread_num() % 2 ? wide : omp_default_mem_alloc;
      omp_set_default_allocator(chosen);
      char *block = omp_aligned_calloc(64, 10, 10, omp_null_allocator);
      CHECK(aligned(block, chosen == wide ? 512 : 64) && block[99] == 0);
      block[99] = 42;
#pragma omp barrier
      CHECK(omp_get_default_allocator() == chosen && aligned(&copy, 512) && copy == round);
      block = omp_realloc(block, 1000, wide, omp_null_allocator);
      CHECK(aligned(block, 512) && block[99] == 42);
      omp_free(block, wide);
    }
  }
  omp_destroy_allocator(wide);
  return ok();
}
