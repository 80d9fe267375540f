// A task's copies are made by its creator and destroyed once, keep their alignment, and may use thread-local data.
#include "case.h"
#include <atomic>
#include <cstdint>
static thread_local int mine;
static std::atomic<int> alive;

struct alignas(256) Token {
  int maker;
  bool checked;
  Token(int maker, bool checked) : maker(maker), checked(checked) { alive++; }
  Token(const Token &other) : Token(other.maker, other.checked) { CHECK(!checked || mine == maker); }
  ~Token() { alive--; }
};

int main() {
  int team = with_peers();
#pragma omp parallel num_threads(team)
  mine = omp_get_thread_num();
  EACH_ROUND {
    std::atomic<int> makers{0};
#pragma omp parallel num_threads(team)
    {
      Token token(omp_get_thread_num(), LATE);
#pragma omp task firstprivate(token)
      {
        volatile auto address = reinterpret_cast<std::uintptr_t>(&token);
        CHECK(address % alignof(Token) == 0);
        makers += 1 << token.maker;
      }
    }
    CHECK(makers == (1 << team) - 1 && alive == 0);
  }
  return ok();
}
