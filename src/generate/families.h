/* The families of each file. A shape faces +X, is symmetric about Y = 0 if at all, and is two or three units
 * across: the number of facets on a round part follows from its radius. */
#ifndef GENERATE_FAMILIES_H
#define GENERATE_FAMILIES_H

#include "generate/components.h"

typedef struct {
    const char *name;
    void (*draw)(pen p);
} named_family;

typedef struct {
    double stretch; /* the deviation of the logarithm of each member's scale along an axis */
    const named_family *families;
    int count;
} theme;

#define FAMILY(function)                                                                                     \
    { #function, function }
#define THEME(name, stretch, ...) const theme name = {stretch, LIST(named_family, __VA_ARGS__)}

extern const theme theme_machine_parts, theme_furniture, theme_household, theme_tools, theme_devices,
    theme_vehicles, theme_people, theme_animals, theme_plants, theme_buildings, theme_toys;

void random_family(pen p);

/* Kinds of random family. */
void random_assembly(pen p, bool organic);
void random_machine_part(pen p);
void random_machined_part(pen p); /* only for generate_machine_part() */

/* Parts whose form is a trait of the family. They stand on Z = 0; x, y and radius are half-widths. */
void random_plate(pen p, double x, double y, double height);
void random_turning(pen p, double radius, double height);

#endif
