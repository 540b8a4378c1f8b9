/* Shortest paths over adjacency lists, with a binary heap that keeps stale entries. */
#include "common.h"

struct edge { int to, weight; };
struct entry { int distance, node; };

KERNEL int kernel(int *distance, const int *first, const struct edge *edges, struct entry *heap, int nodes)
{
    int size = 1, settled = 0;
    for (int v = 0; v < nodes; v++)
        distance[v] = v ? INT32_MAX : 0;
    heap[0] = (struct entry){0, 0};
    while (size > 0) {
        struct entry top = heap[0], last = heap[--size];
        int hole = 0;
        for (int child = 1; child < size; hole = child, child = 2 * child + 1) {
            child += child + 1 < size && heap[child + 1].distance < heap[child].distance;
            if (heap[child].distance >= last.distance)
                break;
            heap[hole] = heap[child];
        }
        heap[hole] = last;
        if (top.distance > distance[top.node])
            continue;
        settled++;
        for (int e = first[top.node]; e < first[top.node + 1]; e++) {
            int through = top.distance + edges[e].weight, to = edges[e].to;
            if (through >= distance[to])
                continue;
            distance[to] = through;
            int at = size++;
            for (; at > 0 && heap[(at - 1) / 2].distance > through; at = (at - 1) / 2)
                heap[at] = heap[(at - 1) / 2];
            heap[at] = (struct entry){through, to};
        }
    }
    return settled;
}

int main(void)
{
    static int distance[600], first[601];
    static struct edge edges[4800];
    static struct entry heap[4801];
    for (int v = 0; v < 600; v++)
        first[v + 1] = first[v] + 1 + (int)(rnd() % 8);
    for (int e = 0; e < first[600]; e++) {
        edges[e].to = (int)(rnd() % 600);
        edges[e].weight = 1 + (int)(rnd() % 90);
    }
    note((uint32_t)kernel(distance, first, edges, heap, 600));
    CHECK(distance);
    return result();
}
