// Meshes the shapes that OpenCASCADE has made of a file, and tells the listener of them.
#include "formats/scene/cad.hpp"

#include <BRepBndLib.hxx>
#include <BRepBuilderAPI_Copy.hxx>
#include <BRepBuilderAPI_NurbsConvert.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRepTools.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <IGESData_IGESEntity.hxx>
#include <Interface_InterfaceModel.hxx>
#include <Poly_Triangulation.hxx>
#include <ShapeFix_Shape.hxx>
#include <ShapeFix_ShapeTolerance.hxx>
#include <ShapeUpgrade_ShapeDivideAngle.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <TopoDS_Iterator.hxx>
#include <TopoDS_Vertex.hxx>
#include <Transfer_Binder.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <vector>

namespace {

// A triangle strays from its surface by at most this share of the part's diagonal, and turns by this angle.
constexpr double deflection = 1e-3, radians = 0.35;
// Exporters leave slivers that cannot be meshed. Beyond this share of the faces or the area, the shape would
// be wrong.
constexpr double tolerated_loss = 0.01;
// A tessellation whose bounds are within this share of a solid's is that solid again.
constexpr double same_bounds = 0.02;
// A face that is meshed again must come this near its area. Finer tries are slow, and are kept for faces of
// this many times the square of the tolerance.
constexpr double same_area = 0.05, worth_fine_tries = 1000;

void check(ssk_status status) {
    if (status != SSK_OK)
        throw failure{status, ""};
}

placement as_placement(const TopLoc_Location &location) {
    placement made;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            made.rows[r][c] = location.Transformation().Value(r + 1, c + 1);
    return made;
}

bool is_assembly(const TopoDS_Shape &shape) {
    if (shape.ShapeType() == TopAbs_COMPOUND)
        for (TopoDS_Iterator child(shape); child.More(); child.Next())
            if (child.Value().ShapeType() < TopAbs_FACE)
                return true;
    return false;
}

bool is_face(const Handle(Standard_Transient) & entity) {
    static const std::set<int> iges_surfaces = {114, 118, 120, 122, 128, 140, 143, 144, 510};
    Handle(IGESData_IGESEntity) iges = Handle(IGESData_IGESEntity)::DownCast(entity);
    return iges ? iges_surfaces.count(iges->TypeNumber()) : entity->IsKind("StepShape_Face");
}

// OpenCASCADE passes over a face that it cannot parse or build.
int count_lost_faces(XSControl_Reader &reader) {
    Handle(Interface_InterfaceModel) model = reader.Model();
    Handle(Transfer_TransientProcess) transfers = reader.WS()->TransferReader()->TransientProcess();
    int lost = 0;
    for (int e = 1; transfers && e <= model->NbEntities(); e++)
        if (is_face(model->Value(e))) {
            Handle(Transfer_Binder) attempt = transfers->Find(model->Value(e));
            lost += attempt ? !attempt->HasResult() : model->IsErrorEntity(e);
        }
    return lost;
}

bool has_faces(const TopoDS_Shape &shape) { return TopExp_Explorer(shape, TopAbs_FACE).More(); }

double true_area(const TopoDS_Face &face) {
    GProp_GProps properties;
    BRepGProp::SurfaceProperties(face, properties);
    return std::abs(properties.Mass());
}

double meshed_area(const TopoDS_Shape &shape) {
    double twice = 0;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
        TopLoc_Location location;
        const Handle(Poly_Triangulation) &mesh =
            BRep_Tool::Triangulation(TopoDS::Face(face.Current()), location);
        for (int t = 1, a, b, c; mesh && t <= mesh->NbTriangles(); t++) {
            mesh->Triangle(t).Get(a, b, c);
            twice +=
                gp_Vec(mesh->Node(a), mesh->Node(b)).CrossMagnitude(gp_Vec(mesh->Node(a), mesh->Node(c)));
        }
    }
    return twice / 2;
}

TopoDS_Shape as_spline(const TopoDS_Shape &face, double) { return BRepBuilderAPI_NurbsConvert(face).Shape(); }

TopoDS_Shape in_quarters(const TopoDS_Shape &face, double) {
    ShapeUpgrade_ShapeDivideAngle divider(1.6, face);
    divider.Perform();
    return divider.Result();
}

TopoDS_Shape with_gaps_closed(const TopoDS_Shape &face, double tolerance) {
    ShapeFix_ShapeTolerance().SetTolerance(face, tolerance);
    ShapeFix_Shape repair(face);
    repair.SetPrecision(tolerance);
    repair.SetMaxTolerance(10 * tolerance);
    repair.Perform();
    return repair.Shape();
}

// The mesher often fails on a cone that goes all the way round, such as a countersink, and the first two
// tries mend that. The others are for edges that miss each other, or cross when they are cut coarsely. Gives
// a null shape if none comes near the face's area.
TopoDS_Shape mesh_again(const TopoDS_Face &face, double area, double tolerance) {
    static const struct {
        TopoDS_Shape (*change)(const TopoDS_Shape &face, double tolerance);
        double fineness;
    } tries[] = {{as_spline, 1}, {in_quarters, 1}, {with_gaps_closed, 1}, {nullptr, 0.3}, {as_spline, 0.1}};
    for (auto next : tries)
        try {
            if (next.fineness < 1 && area < worth_fine_tries * tolerance * tolerance)
                break;
            TopoDS_Shape copy = BRepBuilderAPI_Copy(face).Shape();
            copy = next.change ? next.change(copy, tolerance / 10) : copy;
            BRepMesh_IncrementalMesh mesher(copy, std::max(next.fineness * tolerance, 1e-6), false,
                                            radians * std::sqrt(next.fineness));
            if (std::abs(meshed_area(copy) - area) < same_area * area)
                return copy;
        } catch (const Standard_OutOfMemory &) {
            throw;
        } catch (const Standard_Failure &) {
            continue;
        }
    return {};
}

struct meshed {
    TopoDS_Shape shape;
    double tolerance; // 0 if it has no faces
};

meshed mesh(const TopoDS_Shape &part) {
    Bnd_Box box;
    for (TopExp_Explorer face(part, TopAbs_FACE); face.More(); face.Next())
        BRepBndLib::Add(face.Current(), box);
    if (box.IsVoid())
        return {TopoDS_Shape(), 0};
    double tolerance = std::max(deflection * std::sqrt(box.SquareExtent()), 1e-6);
    BRepMesh_IncrementalMesh mesher(part, tolerance, false, radians);
    return {part, tolerance};
}

// Six times the volume, which is negative for a cavity. 0 unless every face has a mesh, and each edge of a
// triangle is met as often from either end.
double enclosed(const TopoDS_Shape &shell) {
    uint64_t unmatched = 0;
    double volume = 0;
    std::vector<gp_XYZ> nodes;
    std::vector<uint64_t> marks;
    for (TopExp_Explorer face(shell, TopAbs_FACE); face.More(); face.Next()) {
        TopLoc_Location location;
        const Handle(Poly_Triangulation) &mesh =
            BRep_Tool::Triangulation(TopoDS::Face(face.Current()), location);
        if (mesh.IsNull() || !mesh->NbTriangles())
            return 0;
        nodes.resize(static_cast<size_t>(mesh->NbNodes()) + 1);
        marks.resize(nodes.size());
        for (int v = 1; v <= mesh->NbNodes(); v++) {
            nodes[v] = mesh->Node(v).Transformed(location.Transformation()).XYZ();
            marks[v] =
                std::hash<std::string_view>()({reinterpret_cast<const char *>(&nodes[v]), sizeof(gp_XYZ)});
        }
        auto along = [&](int from, int to) {
            return marks[from] * (marks[to] >> 7) - marks[to] * (marks[from] >> 7);
        };
        for (int t = 1, a, b, c; t <= mesh->NbTriangles(); t++) {
            mesh->Triangle(t).Get(a, b, c);
            if (face.Current().Orientation() == TopAbs_REVERSED)
                std::swap(b, c);
            unmatched += along(a, b) + along(b, c) + along(c, a);
            volume += nodes[a].DotCross(nodes[b], nodes[c]);
        }
    }
    return unmatched ? 0 : volume;
}

bool is_watertight(const TopoDS_Shape &solid) {
    int outsides = 0;
    for (TopExp_Explorer shell(solid, TopAbs_SHELL); shell.More(); shell.Next()) {
        double volume = enclosed(shell.Current());
        if (volume == 0)
            return false;
        outsides += volume > 0;
    }
    return outsides == 1;
}

// Most solids are sound, and their meshes prove it.
meshed repair_and_mesh(const TopoDS_Shape &part, const repairs &owed) {
    if (!owed.are_put_off)
        return mesh(part);
    if (part.ShapeType() == TopAbs_SOLID)
        try {
            meshed quick = mesh(repair_lightly(part, owed));
            if (is_watertight(quick.shape))
                return quick;
            BRepTools::Clean(quick.shape);
        } catch (const Standard_OutOfMemory &) {
            throw;
        } catch (const Standard_Failure &) {
            BRepTools::Clean(part);
        }
    return mesh(repair_wholly(part, owed));
}

bool has_bounds_of(const TopoDS_Shape &shape, const ready_mesh &mesh, double unit) {
    Bnd_Box box;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next())
        BRepBndLib::AddOptimal(face.Current(), box, false);
    for (int axis = 0; axis < 3 && !box.IsVoid(); axis++)
        if (std::max(std::abs(box.CornerMin().Coord(axis + 1) - unit * mesh.low[axis]),
                     std::abs(box.CornerMax().Coord(axis + 1) - unit * mesh.high[axis])) >
            same_bounds * std::sqrt(box.SquareExtent()))
            return false;
    return !box.IsVoid();
}

// A product may have its shape twice, exact and tessellated, and need not say that they are one.
bool is_repeated(const ready_mesh &mesh, double unit, const TopoDS_Shape &product) {
    if (mesh.is_copy)
        return has_faces(product);
    for (TopExp_Explorer solid(product, TopAbs_SOLID); solid.More(); solid.Next())
        if (has_bounds_of(solid.Current(), mesh, unit))
            return true;
    return has_bounds_of(product, mesh, unit);
}

// "Body1" and "Solid2" are what programs call a body that nobody has named.
bool is_numbered_body(const std::string &name) {
    std::string stem = name.substr(0, name.find_last_not_of("0123456789 ") + 1);
    return stem == "Body" || stem == "Solid";
}

class teller {
  public:
    teller(const labels &found, const repairs &put_off, scene_listener *listener)
        : known(found), owed(put_off), to(listener) {}

    // OpenCASCADE works in millimetres.
    void tell_all(XSControl_Reader &reader, double millimetres_a_unit) {
        size_t whole;
        placement to_unit = placement_scaling(1 / millimetres_a_unit);
        to->metres = millimetres_a_unit / 1000;
        check(to->group(to->user, &whole));
        check(to->link(to->user, 0, whole, &to_unit));
        for (int s = 1; s <= reader.NbShapes(); s++)
            place(whole, reader.Shape(s), reader.Shape(s));
        to->deflection = coarsest / millimetres_a_unit;
        for (const ready_mesh *mesh = to->ready; mesh != to->ready + to->ready_count; mesh++)
            if (mesh->is_body && !mesh->is_copy && !met.count(mesh))
                throw failure{SSK_UNSUPPORTED,
                              "a tessellated part belongs to none of its products; save it as STL or 3MF"};
        if (count_lost_faces(reader) > tolerated_loss * faces)
            throw failure{SSK_DAMAGED, "some of its faces are ill-formed"};
        if (lost_area > tolerated_loss * (area + lost_area))
            throw failure{SSK_UNSUPPORTED, "some of its faces cannot be meshed; save it as STL or 3MF"};
    }

  private:
    const labels &known;
    const repairs &owed;
    scene_listener *to;
    std::map<const TopoDS_TShape *, size_t> groups;
    std::set<const ready_mesh *> met;
    double faces = 0, area = 0, lost_area = 0, coarsest = 0;

    // `product` is the nearest one that holds the shape.
    void place(size_t parent, const TopoDS_Shape &shape, const TopoDS_Shape &product) {
        if (shape.IsNull())
            return;
        const TopoDS_TShape *key = shape.TShape().get();
        if (!groups.count(key)) {
            check(to->group(to->user, &groups[key]));
            fill(groups[key], shape.Located(TopLoc_Location()), product);
        }
        placement where = as_placement(shape.Location());
        check(to->link(to->user, parent, groups[key], &where));
    }

    // A part is a body, or a product that holds at most one and no other products.
    void fill(size_t group, const TopoDS_Shape &shape, const TopoDS_Shape &product) {
        auto found = known.find(shape.TShape().get());
        label own = found == known.end() ? label() : found->second;
        bool is_part = is_body(shape) || (own.is_product && !own.holds_products && count_bodies(shape) < 2);
        auto holder = known.find(product.TShape().get());
        if (!own.is_product && is_numbered_body(own.name) && holder != known.end() &&
            holder->second.is_product)
            own.name = holder->second.name + " " + own.name;
        check(to->describe(to->user, group, own.name.c_str(), is_part));
        if (own.stands_for)
            place_ready(group, *own.stands_for, shape, product);
        else if (is_assembly(shape))
            for (TopoDS_Iterator child(shape); child.More(); child.Next())
                place(group, child.Value(), own.is_product ? shape : product);
        else
            tell_part(shape);
    }

    bool is_body(const TopoDS_Shape &shape) const {
        auto found = known.find(shape.TShape().get());
        return shape.ShapeType() == TopAbs_SOLID || (found != known.end() && found->second.is_body);
    }

    // Stops at two.
    int count_bodies(const TopoDS_Shape &shape) const {
        int count = is_body(shape);
        if (!count && shape.ShapeType() == TopAbs_COMPOUND)
            for (TopoDS_Iterator child(shape); child.More() && count < 2; child.Next())
                count += count_bodies(child.Value());
        return count;
    }

    void place_ready(size_t group, const ready_mesh &mesh, const TopoDS_Shape &stand_in,
                     const TopoDS_Shape &product) {
        TopExp_Explorer point(stand_in, TopAbs_VERTEX);
        if (!point.More())
            return;
        double unit = BRep_Tool::Pnt(TopoDS::Vertex(point.Current())).XYZ().Modulus();
        placement to_millimetres = placement_scaling(unit);
        met.insert(&mesh);
        if (!is_repeated(mesh, unit, product))
            check(to->link(to->user, group, mesh.group, &to_millimetres));
    }

    void tell_part(const TopoDS_Shape &as_read) {
        auto [part, tolerance] = repair_and_mesh(as_read, owed);
        coarsest = std::max(coarsest, tolerance);
        uint32_t vertices = 0;
        for (TopExp_Explorer next(part, TopAbs_FACE); next.More(); next.Next(), faces++) {
            const TopoDS_Face &face = TopoDS::Face(next.Current());
            if (tell_face(face, vertices))
                continue;
            // One that is smaller than the mesh's own error would not show.
            double missing = true_area(face);
            TopoDS_Shape again =
                missing > tolerance * tolerance ? mesh_again(face, missing, tolerance) : TopoDS_Shape();
            lost_area += again.IsNull() ? missing : 0;
            for (TopExp_Explorer piece(again, TopAbs_FACE); piece.More(); piece.Next())
                tell_face(TopoDS::Face(piece.Current()), vertices);
        }
    }

    // `told` counts the part's vertices. False if the face has no mesh.
    bool tell_face(const TopoDS_Face &face, uint32_t &told) {
        TopLoc_Location location;
        const Handle(Poly_Triangulation) &mesh = BRep_Tool::Triangulation(face, location);
        if (mesh.IsNull() || !mesh->NbTriangles())
            return false;
        for (int v = 1; v <= mesh->NbNodes(); v++)
            check(to->vertex(to->user, mesh->Node(v).Transformed(location.Transformation()).XYZ().GetData()));
        for (int t = 1, a, b, c; t <= mesh->NbTriangles(); t++) {
            mesh->Triangle(t).Get(a, b, c);
            if (face.Orientation() == TopAbs_REVERSED)
                std::swap(b, c);
            const uint32_t corners[] = {told + a - 1, told + b - 1, told + c - 1};
            check(to->face(to->user, corners, 3));
        }
        area += meshed_area(face);
        told += static_cast<uint32_t>(mesh->NbNodes());
        return true;
    }
};

} // namespace

void tell_shapes(XSControl_Reader &reader, const labels &known, const repairs &owed,
                 double millimetres_a_unit, scene_listener *to) {
    teller(known, owed, to).tell_all(reader, millimetres_a_unit);
}
