// Makes OpenCASCADE's shapes fit to be meshed. Its own repair aims at a valid solid, and takes as long as
// reading and meshing together.
#include "formats/scene/cad.hpp"

#include <BRepLib.hxx>
#include <BRep_Tool.hxx>
#include <Geom_Plane.hxx>
#include <Interface_InterfaceModel.hxx>
#include <ShapeAlgo.hxx>
#include <ShapeAlgo_AlgoContainer.hxx>
#include <ShapeAlgo_ToolContainer.hxx>
#include <ShapeBuild_ReShape.hxx>
#include <ShapeFix_Face.hxx>
#include <ShapeFix_Shape.hxx>
#include <ShapeFix_Shell.hxx>
#include <ShapeFix_Solid.hxx>
#include <ShapeFix_Wire.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>

namespace {

// The repair checks that a shell's faces all face one way. Where they share no edges, as in many a converted
// mesh, that takes time that grows with the square of their number. So a large one is trusted.
bool has_large_shell(const Interface_InterfaceModel &model) {
    constexpr int most_faces_checked = 2000;
    for (int e = 1; e <= model.NbEntities(); e++)
        if (auto shell = Handle(StepShape_ConnectedFaceSet)::DownCast(model.Value(e)))
            if (shell->CfsFaces() && shell->NbCfsFaces() > most_faces_checked)
                return true;
    return false;
}

Handle(ShapeFix_Shape) whole_repair(const repairs &owed) {
    Handle(ShapeFix_Shape) repair = new ShapeFix_Shape;
    if (owed.trusts_shells)
        repair->FixShellTool()->FixOrientationMode() = 0;
    return repair;
}

// The transfer asks this for the repair of each shape, and then gives that the file's tolerances.
struct repair_tools : ShapeAlgo_ToolContainer {
    repairs owed;
    mutable Handle(ShapeFix_Shape) latest;

    Handle(ShapeFix_Shape) FixShape() const override {
        latest = whole_repair(owed);
        if (owed.are_put_off)
            latest->FixSolidMode() = latest->FixFreeShellMode() = latest->FixFreeFaceMode() =
                latest->FixFreeWireMode() = latest->FixSameParameterMode() = latest->FixVertexTolMode() = 0;
        return latest;
    }
};

bool is_flat(const TopoDS_Face &face) {
    TopLoc_Location location;
    const Handle(Geom_Surface) &surface = BRep_Tool::Surface(face, location);
    return surface && surface->IsKind(STANDARD_TYPE(Geom_Plane));
}

} // namespace

repairs transfer(XSControl_Reader &reader, bool puts_off_repairs) {
    Handle(repair_tools) tools = new repair_tools;
    tools->owed = {puts_off_repairs, has_large_shell(*reader.Model())};
    ShapeAlgo::AlgoContainer()->SetToolContainer(tools);
    reader.TransferRoots();
    if (tools->latest) {
        tools->owed.precision = tools->latest->Precision();
        tools->owed.widest_tolerance = tools->latest->MaxTolerance();
        tools->latest.Nullify();
    }
    return tools->owed;
}

TopoDS_Shape repair_lightly(const TopoDS_Shape &part, const repairs &owed) {
    Handle(ShapeBuild_ReShape) changes = new ShapeBuild_ReShape;
    ShapeFix_Face repair;
    ShapeFix_Wire &wires = *repair.FixWireTool();
    repair.SetContext(changes);
    repair.SetPrecision(owed.precision);
    repair.SetMaxTolerance(owed.widest_tolerance);
    repair.FixIntersectingWiresMode() = repair.FixLoopWiresMode() = repair.FixSplitFaceMode() = 0;
    wires.FixSelfIntersectionMode() = wires.FixNotchedEdgesMode() = wires.FixSmallMode() = 0;
    wires.FixSameParameterMode() = wires.FixVertexToleranceMode() = wires.FixConnectedMode() = 0;
    for (TopExp_Explorer face(part, TopAbs_FACE); face.More(); face.Next())
        if (!is_flat(TopoDS::Face(face.Current()))) {
            repair.Init(TopoDS::Face(face.Current()));
            repair.Perform();
        }
    TopoDS_Shape repaired = changes->Apply(part);
    // An edge's course on a plane is otherwise projected anew at every use.
    for (TopExp_Explorer face(repaired, TopAbs_FACE); face.More(); face.Next())
        for (TopExp_Explorer edge(face.Current(), TopAbs_EDGE); edge.More(); edge.Next())
            BRepLib::BuildPCurveForEdgeOnPlane(TopoDS::Edge(edge.Current()), TopoDS::Face(face.Current()));
    return repaired;
}

TopoDS_Shape repair_wholly(const TopoDS_Shape &part, const repairs &owed) {
    Handle(ShapeFix_Shape) repair = whole_repair(owed);
    repair->Init(part);
    repair->SetPrecision(owed.precision);
    repair->SetMaxTolerance(owed.widest_tolerance);
    repair->FixWireTool()->FixSameParameterMode() = 0;
    repair->FixSolidTool()->CreateOpenSolidMode() = false;
    repair->Perform();
    return repair->Shape();
}
