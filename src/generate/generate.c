#include "generate/generate.h"

#include "generate/basic.h"
#include "generate/families.h"

#include <stdio.h>

static const theme *const themes[] = {&theme_machine_parts, &theme_furniture, &theme_household,
                                      &theme_tools,         &theme_devices,   &theme_vehicles,
                                      &theme_people,        &theme_animals,   &theme_plants,
                                      &theme_buildings,     &theme_toys,      NULL};

int generate_family_count(void) {
    int count = BASIC_FAMILIES;
    for (const theme *const *each = themes; *each; each++)
        count += (*each)->count;
    return count;
}

typedef struct {
    named_family family;
    double stretch;
} listing;

/* For a family after the basic ones. A random family has no name. */
static listing look_up(int family) {
    family -= BASIC_FAMILIES;
    for (const theme *const *each = themes; *each; each++) {
        if (family < (*each)->count)
            return (listing){(*each)->families[family], (*each)->stretch};
        family -= (*each)->count;
    }
    return (listing){{NULL, random_family}, 0};
}

void generate_family_name(int family, char name[GENERATE_NAME_SIZE]) {
    const char *known = family < BASIC_FAMILIES ? basic_families[family].name : look_up(family).family.name;
    if (known)
        snprintf(name, GENERATE_NAME_SIZE, "%s", known);
    else
        snprintf(name, GENERATE_NAME_SIZE, "random_%06d", family);
}

void generate_stretch(shape *made, double deviation, random_stream random) {
    float low[3], high[3], factors[3];
    shape_bounds(made, low, high);
    for (int axis = 0; axis < 3; axis++) {
        factors[axis] = (float)exp(deviation * pen_normal(random, 0, __func__, axis));
        for (int other = 0; other < axis; other++)
            if (fabs((double)(high[axis] - low[axis]) / (high[other] - low[other]) - 1) < 0.06)
                factors[axis] = factors[other];
    }
    for (size_t v = 0; v < made->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            made->vertices[v][axis] *= factors[axis];
}

ssk_status generate_shape(int family, random_stream random, shape *result) {
    if (family >= BASIC_FAMILIES) {
        listing found = look_up(family);
        TRY(pen_draw(found.family.draw, random_seeded((uint64_t)family), random, result));
        if (found.stretch > 0)
            generate_stretch(result, found.stretch, random_branch(random, (uint64_t)family));
        return SSK_OK;
    }
    assembly work = {.random = random};
    basic_families[family].assemble(&work);
    polygon_splitter_free(&work.splitter);
    if (work.status != SSK_OK)
        shape_free(&work.mesh);
    *result = work.mesh;
    return work.status;
}

ssk_status generate_machine_part(size_t number, shape *result) {
    const theme *named = &theme_machine_parts;
    random_stream random = random_branch(random_seeded(1), number);
    void (*draw)(pen p) = number % 5 == 0  ? named->families[number / 5 % (size_t)named->count].draw
                          : number % 5 < 3 ? random_machine_part
                                           : random_machined_part;
    return pen_draw(draw, random_branch(random, 0), random_branch(random, 1), result);
}
