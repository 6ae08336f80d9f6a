#include "generate/generate.h"

#include "generate/basic.h"
#include "generate/families.h"

#include <stdio.h>

static const theme *const themes[] = {&theme_machine_parts, &theme_furniture, &theme_household, &theme_tools, &theme_devices, &theme_vehicles, &theme_people, &theme_animals, &theme_plants, &theme_buildings, &theme_toys, NULL};

int generate_family_count(void) {
    int count = BASIC_FAMILIES;
    for (const theme *const *each = themes; *each; each++)
        count += (*each)->count;
    return count;
}

/* For a family after the basic ones. A random family has no name. */
static named_family look_up(int family) {
    family -= BASIC_FAMILIES;
    for (const theme *const *each = themes; *each; each++) {
        if (family < (*each)->count)
            return (*each)->families[family];
        family -= (*each)->count;
    }
    return (named_family){NULL, random_family};
}

void generate_family_name(int family, char name[GENERATE_NAME_SIZE]) {
    const char *known = family < BASIC_FAMILIES ? basic_families[family].name : look_up(family).name;
    if (known)
        snprintf(name, GENERATE_NAME_SIZE, "%s", known);
    else
        snprintf(name, GENERATE_NAME_SIZE, "random_%06d", family);
}

ssk_status generate_shape(int family, random_stream random, shape *result) {
    if (family >= BASIC_FAMILIES)
        return pen_draw(look_up(family).draw, random_seeded((uint64_t)family), random, result);
    assembly work = {.random = random};
    basic_families[family].assemble(&work);
    polygon_splitter_free(&work.splitter);
    if (work.status != SSK_OK)
        shape_free(&work.mesh);
    *result = work.mesh;
    return work.status;
}
