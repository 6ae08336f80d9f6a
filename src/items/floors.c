/* Points drawn by weight vote for the planes of their faces, and for planes through three of them. */
#include "items/floors.h"

#include "base/random.h"

enum { VOTERS = 64, MESH_TRIPLES = 8, CLOUD_TRIPLES = 256, LEAST_VOTES = 3 };

/* In radii of the shape: how far from a plane a point still votes, and how far behind it one may lie. */
static const double rough = 0.01, exact = 1e-5, behind = 0.15;

typedef struct {
    vector3 points[VOTERS], normals[VOTERS];
    double radius;
    floor_plane floors[VOTERS + CLOUD_TRIPLES];
    double scores[VOTERS + CLOUD_TRIPLES];
    size_t count;
} ballot;

static void draw_voters(const piece_list *pieces, random_stream *random, ballot *votes) {
    size_t next = 0, count = facet_count(pieces->source);
    double passed = 0;
    for (int i = 0; i < VOTERS; i++) {
        double target = (i + (double)random_unit(random)) * pieces->sum.weight / VOTERS;
        while (passed <= target && next < count)
            passed += pieces->weights[next++];
        vector3 corners[3];
        load_facet(pieces->source, next - 1, corners);
        double along = sqrtf(random_unit(random)), across = random_unit(random);
        vector3 far = vector3_step(corners[1], vector3_sub(corners[2], corners[1]), across);
        votes->points[i] = vector3_step(corners[0], vector3_sub(far, corners[0]), along);
        votes->normals[i] = vector3_unit(corners_normal(corners));
    }
}

static void propose(ballot *votes, vector3 at, vector3 up, double tolerance, int least_votes) {
    floor_plane plane = {.at = at, .up = up};
    double low = 0, high = 0, score = 0, sum = 0;
    int count = 0, exactly = 0;
    for (int i = 0; i < VOTERS; i++) {
        double height = floor_height(&plane, votes->points[i]) / votes->radius;
        low = MIN(low, height);
        high = MAX(high, height);
        if (MIN(-low, high) > behind)
            return;
        if (fabs(height) < tolerance) {
            count++;
            exactly += fabs(height) < exact;
            sum += fabs(height);
            /* An exact fit beats a tilted plane that catches both faces of a slab. */
            score += fabs(height) < exact ? 3 : 1 - fabs(height) / tolerance;
        }
    }
    if (count < least_votes || squared(up) == 0)
        return;
    plane.share = (double)count / VOTERS;
    plane.noise = 3 * exactly > count ? 0 : votes->radius * sum / count;
    votes->scores[votes->count] = score;
    votes->floors[votes->count++] = plane;
}

size_t floors_find(const piece_list *pieces, floor_plane floors[MOST_FLOORS]) {
    ballot votes;
    votes.radius = bulk_radius(&pieces->sum);
    votes.count = 0;
    if (!(votes.radius > 0))
        return 0;
    random_stream random = random_seeded(1);
    bool is_mesh = pieces->source->triangle_count;
    draw_voters(pieces, &random, &votes);
    for (int i = 0; is_mesh && i < VOTERS; i++)
        propose(&votes, votes.points[i], votes.normals[i], 10 * exact, LEAST_VOTES);
    for (int i = 0; i < (is_mesh ? MESH_TRIPLES : CLOUD_TRIPLES); i++) {
        vector3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = votes.points[random_below(&random, VOTERS)];
        propose(&votes, corners[0], vector3_unit(corners_normal(corners)), rough, VOTERS / 4);
    }
    size_t found = 0;
    for (; found < MOST_FLOORS; found++) {
        size_t best = 0;
        for (size_t i = 1; i < votes.count; i++)
            best = votes.scores[i] > votes.scores[best] ? i : best;
        if (!votes.count || votes.scores[best] < 0)
            break;
        floors[found] = votes.floors[best];
        for (size_t i = 0; i < votes.count; i++)
            if (fabs(vector3_dot(votes.floors[i].up, floors[found].up)) > 0.99)
                votes.scores[i] = -1;
    }
    return found;
}
