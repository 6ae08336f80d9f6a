// STEP and IGES through OpenCASCADE, whose only interface is C++.
#include "formats/scene/cad.hpp"

#include <IGESData_GlobalSection.hxx>
#include <IGESData_IGESModel.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TColStd_SequenceOfAsciiString.hxx>

#include <cstdio>
#include <istream>
#include <memory>
#include <string_view>
#include <sys/mman.h>

namespace {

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
    double unit = step_unit(reader);
    // A tessellation is told from a second form of a solid by their bounds, which only a repaired one has.
    repairs owed = transfer(reader, !to->ready_count);
    tell_shapes(reader, label_step(reader, *to), owed, unit, to);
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
    check_iges_is_whole(reader);
    double unit = reader.IGESModel()->GlobalSection().UnitValue();
    tell_shapes(reader, {}, transfer(reader, false), unit > 0 ? unit : 1, to);
}

ssk_status refuse(scene_listener *to, ssk_status status, const char *cause) {
    std::snprintf(to->cause, sizeof to->cause, "%s", cause);
    return status;
}

ssk_status read_scene(scene_format format, char *bytes, size_t size, scene_listener *to) {
    try {
        Message::DefaultMessenger()->ChangePrinters().Clear();
        (format == SCENE_STEP ? read_step : read_iges)({bytes, size}, to);
        return SSK_OK;
    } catch (const failure &fault) {
        return refuse(to, fault.status, fault.cause.c_str());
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
