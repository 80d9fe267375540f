/* Keeps one value for each thread. */
static __thread int value;
int library_swap(int next) {
  int previous = value;
  value = next;
  return previous;
}
