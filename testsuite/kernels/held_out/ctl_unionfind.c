/* A spanning forest by union-find with path halving, over edges that a Shell sort has ordered. */
#include "common.h"

struct link { int16_t from, to; int32_t weight; };

static int find(int16_t *parent, int v)
{
    while (parent[v] != v) {
        parent[v] = parent[parent[v]];
        v = parent[v];
    }
    return v;
}

KERNEL int kernel(struct link *links, int n, int16_t *parent, uint8_t *rank)
{
    for (int gap = 121; gap > 0; gap /= 3) {
        for (int i = gap; i < n; i++) {
            struct link moved = links[i];
            int at = i;
            for (; at >= gap && links[at - gap].weight > moved.weight; at -= gap)
                links[at] = links[at - gap];
            links[at] = moved;
        }
    }
    int total = 0;
    for (int i = 0; i < n; i++) {
        int a = find(parent, links[i].from), b = find(parent, links[i].to);
        if (a == b)
            continue;
        if (rank[a] < rank[b]) {
            parent[a] = (int16_t)b;
        } else {
            parent[b] = (int16_t)a;
            rank[a] += rank[a] == rank[b];
        }
        total += links[i].weight;
    }
    return total;
}

int main(void)
{
    static struct link links[900];
    static int16_t parent[500];
    static uint8_t rank[500];
    for (int i = 0; i < 900; i++) {
        links[i].from = (int16_t)(rnd() % 500);
        links[i].to = (int16_t)(rnd() % 500);
        links[i].weight = (int32_t)(rnd() % 10000);
    }
    FILL(parent, (int16_t)i);
    note((uint32_t)kernel(links, 900, parent, rank));
    CHECK(parent);
    return result();
}
