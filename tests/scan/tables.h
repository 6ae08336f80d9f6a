/* Meshes on a table, before a simulated depth camera. */
#ifndef TESTS_SCAN_TABLES_H
#define TESTS_SCAN_TABLES_H

#include "geometry/pose.h"
#include "scan/depth.h"
#include "sides/sensor.h"

enum { TABLE_WIDTH = 640, TABLE_HEIGHT = 480, TABLE_MOST_THINGS = 3 };

typedef struct {
    uint16_t millimetres[TABLE_WIDTH * TABLE_HEIGHT];
    depth_image seen;
    pose placings[TABLE_MOST_THINGS]; /* from each mesh's vertices to the camera's millimetres */
} table_scan;

/* Each mesh is scaled to between 70 and 170 mm, and lies on a face of its box, more likely a large one. The
 * camera looks down at 30 to 70 degrees from 600 mm away, where a pixel is a millimetre wide. */
ssk_status table_scan_make(const shape *meshes, int count, bool with_wall, const sensor_flaws *flaws,
                           random_stream random, table_scan *made);

#endif
