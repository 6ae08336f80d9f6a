// What a CAD file's entities say, apart from geometry: whether it is whole, and what its products are.
#include "formats/scene/cad.hpp"

#include <IGESData_IGESEntity.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESData_UndefinedEntity.hxx>
#include <Interface_Check.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepData_StepModel.hxx>
#include <StepData_UndefinedEntity.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_ProductDefinitionShape.hxx>
#include <StepRepr_RepresentationItem.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <TCollection_HAsciiString.hxx>
#include <TopoDS_Shape.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>
#include <cstring>
#include <set>
#include <string_view>
#include <vector>

namespace {

using entity = Handle(Standard_Transient);
constexpr int iges_external_reference = 416;

failure in_other_files() {
    return {SSK_UNSUPPORTED, "its parts lie in other files; save the assembly as one file"};
}

// By a letter that is changed, added or lost.
bool is_misspelling(std::string_view word, std::string_view right) {
    while (!word.empty() && !right.empty() && word.front() == right.front())
        word.remove_prefix(1), right.remove_prefix(1);
    while (!word.empty() && !right.empty() && word.back() == right.back())
        word.remove_suffix(1), right.remove_suffix(1);
    return std::max(word.size(), right.size()) == 1;
}

// These join a shape to its product, or a product to its assembly. Nothing refers to them, so one that is
// misspelt shows only by its name.
bool is_misspelt_link(Handle(StepData_UndefinedEntity) unknown) {
    static const char *const links[] = {"SHAPE_DEFINITION_REPRESENTATION",
                                        "SHAPE_REPRESENTATION_RELATIONSHIP",
                                        "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION",
                                        "NEXT_ASSEMBLY_USAGE_OCCURRENCE",
                                        "PRODUCT_DEFINITION_SHAPE",
                                        "PRODUCT_DEFINITION"};
    for (; unknown; unknown = unknown->Next())
        for (const char *link : links)
            if (is_misspelling(unknown->StepType(), link))
                return true;
    return false;
}

[[noreturn]] void refuse_unknown(const Handle(StepData_StepModel) & model,
                                 const Handle(StepData_UndefinedEntity) & unknown) {
    std::string name = "#" + std::to_string(model->IdentLabel(unknown)), types;
    for (auto part = unknown; part; part = part->Next())
        types += std::string(types.empty() ? "" : " ") + part->StepType();
    if (unknown->IsComplex() && types.find("TESSELLATED_") != types.npos)
        throw failure{SSK_UNSUPPORTED,
                      "its tessellated entity " + name + " is not supported; save it as STL or 3MF"};
    throw failure{SSK_DAMAGED, "its shape depends on entity " + name + ", whose type is unknown: " + types};
}

// Other properties have shapes too: tolerances' zones, and centres of mass.
bool gives_a_product_its_shape(const entity &link) {
    auto definition = Handle(StepShape_ShapeDefinitionRepresentation)::DownCast(link);
    if (!definition)
        return link->IsKind("StepShape_ContextDependentShapeRepresentation");
    auto shape =
        Handle(StepRepr_ProductDefinitionShape)::DownCast(definition->Definition().PropertyDefinition());
    return shape &&
           (shape->Definition().ProductDefinition() || shape->Definition().ProductDefinitionRelationship());
}

// OpenCASCADE goes on without an entity that it does not know, and mends what is left into another shape.
void check_types_are_known(STEPControl_Reader &reader) {
    Handle(StepData_StepModel) model = reader.StepModel();
    std::vector<entity> waiting, representations;
    bool has_unknown = false;
    for (int e = 1; e <= model->NbEntities(); e++) {
        auto unknown = Handle(StepData_UndefinedEntity)::DownCast(model->Value(e));
        if (unknown && is_misspelt_link(unknown))
            refuse_unknown(model, unknown);
        has_unknown |= !unknown.IsNull();
    }
    if (!has_unknown)
        return;
    for (int e = 1; e <= model->NbEntities(); e++)
        if (gives_a_product_its_shape(model->Value(e)))
            waiting.push_back(model->Value(e));
        else if (model->Value(e)->IsKind("StepShape_ShapeRepresentation"))
            representations.push_back(model->Value(e));
    if (waiting.empty())
        waiting = representations;
    const Interface_Graph &graph = reader.WS()->Graph();
    std::vector<bool> is_met(static_cast<size_t>(model->NbEntities()) + 1);
    while (!waiting.empty()) {
        entity next = waiting.back();
        waiting.pop_back();
        size_t number = static_cast<size_t>(model->Number(next));
        if (!number || is_met[number] || next->IsKind("StepBasic_ProductDefinition") ||
            next->IsKind("StepVisual_StyledItem"))
            continue;
        is_met[number] = true;
        if (auto unknown = Handle(StepData_UndefinedEntity)::DownCast(next))
            refuse_unknown(model, unknown);
        for (Interface_EntityIterator used = graph.Shareds(next); used.More(); used.Next())
            waiting.push_back(used.Value());
        if (next->IsKind("StepShape_ShapeRepresentation"))
            for (Interface_EntityIterator user = graph.Sharings(next); user.More(); user.Next())
                if (user.Value()->IsKind("StepRepr_ShapeRepresentationRelationship"))
                    waiting.push_back(user.Value());
    }
}

std::string text_of(const Handle(TCollection_HAsciiString) & text) {
    std::string name = text ? text->ToCString() : "";
    return name == "NONE" || name.find_first_not_of(' ') == name.npos ? "" : name;
}

std::string name_of(const StepBasic_ProductDefinition &definition) {
    Handle(StepBasic_Product) product =
        definition.Formation() ? definition.Formation()->OfProduct() : nullptr;
    std::string name = product ? text_of(product->Name()) : "";
    return name.empty() && product ? text_of(product->Id()) : name;
}

void label_item(const StepRepr_RepresentationItem &item, const scene_listener &listener, label &found) {
    std::string name = text_of(item.Name());
    if (item.IsKind("StepShape_GeometricSet") && name.rfind(STAND_IN, 0) == 0) {
        size_t number = std::strtoul(name.c_str() + std::strlen(STAND_IN), nullptr, 10);
        found.stands_for = number < listener.ready_count ? listener.ready + number : nullptr;
        found.is_body = found.stands_for && found.stands_for->is_body;
    } else if (item.IsKind("StepShape_SolidModel")) {
        found.is_body = true; // even if it has gaps, and has become shells
        found.name = found.is_product ? found.name : name;
    }
}

} // namespace

void check_step_is_whole(STEPControl_Reader &reader) {
    const Handle(Interface_Check) &faults = reader.Model()->GlobalCheck();
    for (int f = 1; f <= faults->NbFails(); f++)
        if (std::strstr(faults->CFail(f), "Unresolved"))
            throw failure{SSK_DAMAGED, "it refers to an entity that it does not hold"};
    check_types_are_known(reader);
    STEPConstruct_ExternRefs documents(reader.WS());
    documents.LoadExternRefs();
    for (int d = 1; d <= documents.NbExternRefs(); d++) {
        const char *name = documents.FileName(d);
        if (name && (strcasestr(name, ".stp") || strcasestr(name, ".step")))
            throw in_other_files();
    }
}

void check_iges_is_whole(IGESControl_Reader &reader) {
    Handle(IGESData_IGESModel) model = reader.IGESModel();
    for (int e = 1; e <= model->NbEntities(); e++) {
        Handle(IGESData_IGESEntity) next = model->Entity(e);
        int type = next->TypeNumber();
        if (type == iges_external_reference)
            throw in_other_files();
        // The standard leaves room for programs' own properties, macros and entities. Type 0 is a deleted
        // one.
        static const std::set<int> open_ended = {0, 302, 306, 322, 402, 406, 422};
        bool is_own = open_ended.count(type) || (type >= 600 && type < 700) || type > 5000;
        bool is_geometry = next->UseFlag() == 0 || next->UseFlag() == 2 || next->UseFlag() >= 5;
        if (next->IsKind(STANDARD_TYPE(IGESData_UndefinedEntity)) && !is_own && is_geometry &&
            (!next->BlankStatus() || next->SubordinateStatus()))
            throw failure{SSK_DAMAGED, "its shape depends on the entity at D" + std::to_string(2 * e - 1) +
                                           ", whose type is unknown: " + std::to_string(type)};
    }
}

labels label_step(STEPControl_Reader &reader, const scene_listener &listener) {
    Handle(Interface_InterfaceModel) model = reader.Model();
    Handle(Transfer_TransientProcess) transfers = reader.WS()->TransferReader()->TransientProcess();
    std::set<const Standard_Transient *> assemblies;
    labels known;
    for (int e = 1; e <= model->NbEntities(); e++)
        if (auto use = Handle(StepRepr_NextAssemblyUsageOccurrence)::DownCast(model->Value(e)))
            assemblies.insert(use->RelatingProductDefinition().get());
    for (int e = 1; transfers && e <= model->NbEntities(); e++) {
        const entity &next = model->Value(e);
        auto product = Handle(StepBasic_ProductDefinition)::DownCast(next);
        if (!product && !next->IsKind("StepShape_SolidModel") && !next->IsKind("StepShape_GeometricSet"))
            continue;
        TopoDS_Shape made = TransferBRep::ShapeResult(transfers, next);
        if (made.IsNull())
            continue;
        label &found = known[made.TShape().get()];
        if (!product) {
            label_item(*Handle(StepRepr_RepresentationItem)::DownCast(next), listener, found);
        } else if (!found.is_product || found.holds_products) {
            found.name = name_of(*product);
            found.is_product = true;
            found.holds_products = assemblies.count(product.get());
        }
    }
    return known;
}
