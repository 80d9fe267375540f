#include <stdexcept>
#include <vector>

struct Shape { virtual int area() = 0; };
static thread_local int caught __attribute__((tls_model("initial-exec")));

extern "C" {
int *allocates(int n) { return new int(n); }
int grows(std::vector<int> &v, int x) { v.push_back(x); return v.size(); }
int throws(int x) { try { if (x) throw std::runtime_error("no"); } catch (...) { caught++; } return 0; }
int dispatches(Shape &shape) { return shape.area() + 1; }
}
