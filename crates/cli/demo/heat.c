/* Heat spreading through a plate, in implicit steps that multigrid solves. Like most real solvers it mixes long
 * parallel regions (fine grids) with very short ones (coarse grids), so no one OpenMP setting suits all of it. */
#include <stdio.h>
#include <stdlib.h>

enum { LEVELS = 8, STEPS = 60 };

/* One level solves u - k * laplacian(u) = f at n by n points, inside a border of zeros. */
struct grid {
  int n;
  double k, *u, *f, *r;
};

#define AT(g, field, i, j) (g)->field[(i) * ((g)->n + 2) + (j)]
#define AROUND(g, field, i, j) \
  (AT(g, field, i - 1, j) + AT(g, field, i + 1, j) + AT(g, field, i, j - 1) + AT(g, field, i, j + 1))

static void smooth(struct grid *g) {
  const double k = g->k, scale = 1 / (1 + 4 * k);
  for (int colour = 0; colour < 2; colour++) {
#pragma omp parallel for
    for (int i = 1; i <= g->n; i++)
      for (int j = 1 + (i + colour) % 2; j <= g->n; j += 2)
        AT(g, u, i, j) = (AT(g, f, i, j) + k * AROUND(g, u, i, j)) * scale;
  }
}

static void coarsen(struct grid *fine, struct grid *coarse) {
  const double k = fine->k;
#pragma omp parallel for
  for (int i = 1; i <= fine->n; i++)
    for (int j = 1; j <= fine->n; j++)
      AT(fine, r, i, j) = AT(fine, f, i, j) + k * AROUND(fine, u, i, j) - (1 + 4 * k) * AT(fine, u, i, j);
#pragma omp parallel for
  for (int i = 1; i <= coarse->n; i++)
    for (int j = 1; j <= coarse->n; j++) {
      AT(coarse, f, i, j) = AT(fine, r, 2 * i, 2 * j) / 2 + AROUND(fine, r, 2 * i, 2 * j) / 8;
      AT(coarse, u, i, j) = 0;
    }
}

static void refine(struct grid *coarse, struct grid *fine) {
#pragma omp parallel for
  for (int i = 1; i <= fine->n; i++)
    for (int j = 1; j <= fine->n; j++)
      AT(fine, u, i, j) += (AT(coarse, u, i / 2, j / 2) + AT(coarse, u, (i + 1) / 2, j / 2) +
                            AT(coarse, u, i / 2, (j + 1) / 2) + AT(coarse, u, (i + 1) / 2, (j + 1) / 2)) / 4;
}

/* A W-cycle: each level visits the next one twice. */
static void cycle(struct grid *g) {
  smooth(g);
  if (g->n == 1) return;
  coarsen(g, g + 1);
  cycle(g + 1);
  cycle(g + 1);
  refine(g + 1, g);
  smooth(g);
}

static double *field(int n) {
  double *values = calloc((size_t)(n + 2) * (n + 2), sizeof *values);
  if (!values) abort();
  return values;
}

int main(void) {
  struct grid grids[LEVELS], *plate = grids;
  for (int level = 0; level < LEVELS; level++) {
    int n = (1 << (LEVELS - level)) - 1;
    grids[level] = (struct grid){n, 50.0 / (1 << 2 * level), field(n), field(n), field(n)};
  }
  const int n = plate->n;
  for (int step = 1; step <= STEPS; step++) {
#pragma omp parallel for
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= n; j++) {
        int heated = abs(i - n / 3) < n / 10 && abs(j - n / 2) < n / 4;
        AT(plate, f, i, j) = AT(plate, u, i, j) + heated;
      }
    cycle(plate);
    if (step % (STEPS / 4) == 0) printf("step %d centre %.17g\n", step, AT(plate, u, n / 2, n / 2));
  }
  return 0;
}
