/* Steps particles under gravity, and bounces them off the walls of a box. */
#include "common.h"

struct particle { double x, y, vx, vy; };

KERNEL int kernel(struct particle *p, int n, double dt, double gravity, double wall)
{
    int bounces = 0;
    for (int i = 0; i < n; i++) {
        double vx = p[i].vx, vy = p[i].vy + gravity * dt;
        double x = p[i].x + vx * dt, y = p[i].y + vy * dt;
        if (x < 0 || x > wall)
            x = x < 0 ? -x : 2 * wall - x, vx = -vx, bounces++;
        if (y < 0)
            y = -y, vy *= -0.5, bounces++;
        p[i] = (struct particle){x, y, vx, vy};
    }
    return bounces;
}

int main(void)
{
    static struct particle particles[400];
    for (int i = 0; i < 400; i++) {
        particles[i].x = rnd() % 64;
        particles[i].y = rnd() % 64;
        particles[i].vx = (double)(rnd() % 65) - 32;
        particles[i].vy = (double)(rnd() % 65) - 32;
    }
    for (int step = 0; step < 6; step++)
        note((uint32_t)kernel(particles, step & 1 ? 400 : 150, 0.25, -8, 64));
    for (int i = 0; i < 400; i++)
        note((uint32_t)(int64_t)(4096 * (particles[i].x + particles[i].y + particles[i].vy)));
    return result();
}
