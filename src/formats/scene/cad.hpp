// What the parts of the OpenCASCADE module share.
#ifndef FORMATS_SCENE_CAD_HPP
#define FORMATS_SCENE_CAD_HPP

#include "formats/scene/scene_module.h"

#include <IGESControl_Reader.hxx>
#include <STEPControl_Reader.hxx>

#include <map>
#include <string>

struct failure {
    ssk_status status;
    std::string cause; // empty for a failure of the listener
};

// What a file says of a shape that was made from it.
struct label {
    std::string name;
    bool is_body = false, is_product = false, holds_products = false;
    const ready_mesh *stands_for = nullptr;
};
using labels = std::map<const TopoDS_TShape *, label>;

// These throw if the shape would be read in part. They come before the transfer.
void check_step_is_whole(STEPControl_Reader &reader);
void check_iges_is_whole(IGESControl_Reader &reader);

// How a file's shapes are to be repaired.
struct repairs {
    bool are_put_off = false, trusts_shells = false;
    double precision = 1e-7, widest_tolerance = 1;
};

repairs transfer(XSControl_Reader &reader, bool puts_off_repairs);
// Only what the mesher needs of a sound solid: curved faces get their seams, and edges their courses on them.
TopoDS_Shape repair_lightly(const TopoDS_Shape &part, const repairs &owed);
TopoDS_Shape repair_wholly(const TopoDS_Shape &part, const repairs &owed);

// These come after the transfer. Each part of an assembly is meshed once, however often it is placed.
labels label_step(STEPControl_Reader &reader, const scene_listener &listener);
void tell_shapes(XSControl_Reader &reader, const labels &known, const repairs &owed,
                 double millimetres_a_unit, scene_listener *to);

#endif
