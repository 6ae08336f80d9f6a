// STEP and IGES through OpenCASCADE, whose only interface is C++. Each part of an assembly is meshed once,
// however often it is placed.
#include "formats/scene/scene_module.h"

#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_GlobalSection.hxx>
#include <IGESData_IGESEntity.hxx>
#include <IGESData_IGESModel.hxx>
#include <Interface_Check.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPControl_Reader.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TColStd_SequenceOfAsciiString.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <TopoDS_Iterator.hxx>
#include <Transfer_Binder.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <istream>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <sys/mman.h>

namespace {

// A triangle strays from its surface by at most this share of the part's diagonal, and turns by this angle.
constexpr double deflection = 1e-3, radians = 0.35;
// Exporters leave slivers that cannot be meshed. Beyond this share of the faces or the area, the shape would
// be wrong.
constexpr double tolerated_loss = 0.01;
constexpr int iges_external_reference = 416;

struct failure {
    ssk_status status;
    const char *cause; // null for a failure of the listener
};

void check(ssk_status status) {
    if (status != SSK_OK)
        throw failure{status, nullptr};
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

class teller {
  public:
    explicit teller(scene_listener *listener) : to(listener) {}

    // OpenCASCADE works in millimetres.
    void tell_all(XSControl_Reader &reader, double millimetres_a_unit) {
        size_t whole;
        placement to_unit = placement_scaling(1 / millimetres_a_unit);
        to->metres = millimetres_a_unit / 1000;
        check(to->group(to->user, &whole));
        check(to->link(to->user, 0, whole, &to_unit));
        reader.TransferRoots();
        for (int s = 1; s <= reader.NbShapes(); s++)
            place(whole, reader.Shape(s));
        if (count_lost_faces(reader) > tolerated_loss * faces)
            throw failure{SSK_DAMAGED, "some of its faces are ill-formed"};
        if (lost_area > tolerated_loss * (area + lost_area))
            throw failure{SSK_UNSUPPORTED, "some of its faces cannot be meshed; save it as STL or 3MF"};
    }

  private:
    scene_listener *to;
    std::map<const TopoDS_TShape *, size_t> groups;
    double faces = 0, area = 0, lost_area = 0;

    void place(size_t parent, const TopoDS_Shape &shape) {
        if (shape.IsNull())
            return;
        const TopoDS_TShape *key = shape.TShape().get();
        if (!groups.count(key)) {
            check(to->group(to->user, &groups[key]));
            TopoDS_Shape unmoved = shape.Located(TopLoc_Location());
            if (is_assembly(unmoved))
                for (TopoDS_Iterator child(unmoved); child.More(); child.Next())
                    place(groups[key], child.Value());
            else
                tell_part(unmoved);
        }
        placement where = as_placement(shape.Location());
        check(to->link(to->user, parent, groups[key], &where));
    }

    void tell_part(const TopoDS_Shape &part) {
        Bnd_Box box;
        for (TopExp_Explorer face(part, TopAbs_FACE); face.More(); face.Next())
            BRepBndLib::Add(face.Current(), box);
        if (box.IsVoid())
            return;
        BRepMesh_IncrementalMesh mesher(part, std::max(deflection * std::sqrt(box.SquareExtent()), 1e-6),
                                        false, radians);
        uint32_t vertices = 0;
        for (TopExp_Explorer face(part, TopAbs_FACE); face.More(); face.Next())
            vertices += tell_face(TopoDS::Face(face.Current()), vertices);
    }

    // Returns how many vertices it has told.
    uint32_t tell_face(const TopoDS_Face &face, uint32_t first) {
        faces++;
        TopLoc_Location location;
        const Handle(Poly_Triangulation) &mesh = BRep_Tool::Triangulation(face, location);
        if (mesh.IsNull() || !mesh->NbTriangles()) {
            GProp_GProps properties;
            BRepGProp::SurfaceProperties(face, properties);
            lost_area += std::abs(properties.Mass());
            return 0;
        }
        for (int v = 1; v <= mesh->NbNodes(); v++)
            check(to->vertex(to->user, mesh->Node(v).Transformed(location.Transformation()).XYZ().GetData()));
        for (int t = 1; t <= mesh->NbTriangles(); t++) {
            int a, b, c;
            mesh->Triangle(t).Get(a, b, c);
            if (face.Orientation() == TopAbs_REVERSED)
                std::swap(b, c);
            area +=
                gp_Vec(mesh->Node(a), mesh->Node(b)).CrossMagnitude(gp_Vec(mesh->Node(a), mesh->Node(c))) / 2;
            const uint32_t corners[] = {first + a - 1, first + b - 1, first + c - 1};
            check(to->face(to->user, corners, 3));
        }
        return static_cast<uint32_t>(mesh->NbNodes());
    }
};

const failure in_other_files = {SSK_UNSUPPORTED,
                                "its parts lie in other files; save the assembly as one file"};

// Any other unit is given as millimetres.
double step_unit(STEPControl_Reader &reader) {
    static const std::map<std::string, double> units = {
        {"centimetre", 10}, {"metre", 1000}, {"kilometre", 1e6}, {"inch", 25.4}, {"foot", 304.8}};
    TColStd_SequenceOfAsciiString lengths, angles, solid_angles;
    reader.FileUnits(lengths, angles, solid_angles);
    TCollection_AsciiString name = lengths.IsEmpty() ? TCollection_AsciiString() : lengths.First();
    name.LowerCase();
    auto found = units.find(name.ToCString());
    return found == units.end() ? 1 : found->second;
}

void check_step_is_whole(STEPControl_Reader &reader) {
    const Handle(Interface_Check) &faults = reader.Model()->GlobalCheck();
    for (int f = 1; f <= faults->NbFails(); f++)
        if (std::strstr(faults->CFail(f), "Unresolved"))
            throw failure{SSK_DAMAGED, "it refers to an entity that it does not hold"};
    STEPConstruct_ExternRefs documents(reader.WS());
    documents.LoadExternRefs();
    for (int d = 1; d <= documents.NbExternRefs(); d++) {
        const char *name = documents.FileName(d);
        if (name && (strcasestr(name, ".stp") || strcasestr(name, ".step")))
            throw in_other_files;
    }
}

// A stream's view of text that is only read.
struct text_buffer : std::streambuf {
    explicit text_buffer(std::string_view text) {
        char *start = const_cast<char *>(text.data());
        setg(start, start, start + text.size());
    }
};

void read_step(std::string_view text, scene_listener *to) {
    if (text.find("ISO-10303-21") == text.npos)
        throw failure{SSK_DAMAGED, "not a STEP file"};
    if (text.rfind("END-ISO-10303-21") == text.npos)
        throw failure{SSK_DAMAGED, "cut short: END-ISO-10303-21 is missing"};
    STEPControl_Reader reader;
    text_buffer buffer(text);
    std::istream stream(&buffer);
    if (reader.ReadStream("", stream) != IFSelect_RetDone)
        throw failure{SSK_DAMAGED, "its text breaks the rules of STEP"};
    check_step_is_whole(reader);
    teller(to).tell_all(reader, step_unit(reader));
}

// This reader takes only a name, so it is given that of a copy in memory.
void load_iges(IGESControl_Reader &reader, std::string_view text) {
    std::unique_ptr<FILE, int (*)(FILE *)> copy(fdopen(memfd_create("iges", MFD_CLOEXEC), "w"), std::fclose);
    if (!copy || std::fwrite(text.data(), 1, text.size(), copy.get()) != text.size() ||
        std::fflush(copy.get()))
        throw std::bad_alloc();
    IFSelect_ReturnStatus result =
        reader.ReadFile(("/proc/self/fd/" + std::to_string(fileno(copy.get()))).c_str());
    if (result == IFSelect_RetError)
        throw failure{SSK_UNSUPPORTED, "reading IGES needs /proc"};
    if (result != IFSelect_RetDone)
        throw failure{SSK_DAMAGED, "its text breaks the rules of IGES"};
}

void read_iges(std::string_view text, scene_listener *to) {
    if (text.rfind("T      1") == text.npos && text.rfind("T0000001") == text.npos)
        throw failure{SSK_DAMAGED, "cut short or not IGES: the closing line is missing"};
    IGESControl_Reader reader;
    reader.SetReadVisible(true);
    load_iges(reader, text);
    Handle(IGESData_IGESModel) model = reader.IGESModel();
    for (int e = 1; e <= model->NbEntities(); e++)
        if (model->Entity(e)->TypeNumber() == iges_external_reference)
            throw in_other_files;
    double unit = model->GlobalSection().UnitValue();
    teller(to).tell_all(reader, unit > 0 ? unit : 1);
}

ssk_status refuse(scene_listener *to, ssk_status status, const char *cause) {
    std::snprintf(to->cause, sizeof to->cause, "%s", cause ? cause : "");
    return status;
}

ssk_status read_scene(scene_format format, const char *bytes, size_t size, scene_listener *to) {
    try {
        Message::DefaultMessenger()->ChangePrinters().Clear();
        (format == SCENE_STEP ? read_step : read_iges)({bytes, size}, to);
        return SSK_OK;
    } catch (const failure &fault) {
        return refuse(to, fault.status, fault.cause);
    } catch (const std::bad_alloc &) {
        return refuse(to, SSK_NO_MEMORY, "out of memory");
    } catch (const Standard_OutOfMemory &) {
        return refuse(to, SSK_NO_MEMORY, "out of memory");
    } catch (...) {
        return refuse(to, SSK_DAMAGED, "OpenCASCADE cannot make surfaces of it");
    }
}

} // namespace

extern "C" SSK_API const scene_module ssk_module = {read_scene};
