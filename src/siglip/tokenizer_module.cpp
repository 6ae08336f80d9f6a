/* The tokens of transformers' SiglipTokenizer, except that a typed "</s>" or "<unk>" is text like any other.
 */
#include "siglip/tokenizer_module.h"

#include <memory>
#include <sentencepiece_processor.h>
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

struct pieces {
    sentencepiece::SentencePieceProcessor processor;
    size_t prefix_tokens;
};

namespace {

/* The original tokenizes a text behind this word, and then drops the word's tokens. */
const std::string prefix = "<unk>";
const UChar32 word_start = 0x2581;

bool is_ascii_punctuation(UChar32 c) { return c > ' ' && c < 0x7f && !u_isalnum(c); }

/* In lower case and without punctuation. SentencePiece joins the spaces, but knows fewer kinds. */
std::string canonical(const char *text) {
    icu::UnicodeString lower = icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()), kept;
    for (int32_t i = 0; i < lower.length(); i = lower.moveIndex32(i, 1)) {
        UChar32 c = lower.char32At(i);
        if (!is_ascii_punctuation(c))
            kept.append(u_isspace(c) || c == word_start ? UChar32{' '} : c);
    }
    if (kept.isBogus() || lower.isBogus())
        throw std::bad_alloc();
    std::string result;
    return kept.toUTF8String(result);
}

ssk_status open_model(const void *bytes, size_t size, pieces **model, int *count) try {
    auto opened = std::make_unique<pieces>();
    auto &processor = opened->processor;
    if (!processor.LoadFromSerializedProto({static_cast<const char *>(bytes), size}).ok() ||
        processor.eos_id() < 0)
        return SSK_DAMAGED;
    opened->prefix_tokens = processor.EncodeAsIds(prefix).size();
    *count = processor.GetPieceSize();
    *model = opened.release();
    return SSK_OK;
} catch (const std::bad_alloc &) {
    return SSK_NO_MEMORY;
}

ssk_status tokenize(const pieces *model, const char *text, int32_t *tokens, int length) try {
    std::vector<int> ids;
    if (!model->processor.Encode(prefix + "\u2581" + canonical(text), &ids).ok())
        return SSK_DAMAGED;
    for (size_t i = 0, next = model->prefix_tokens; i < size_t(length); i++, next++)
        tokens[i] = next < ids.size() && i + 1 < size_t(length) ? ids[next] : model->processor.eos_id();
    return SSK_OK;
} catch (const std::bad_alloc &) {
    return SSK_NO_MEMORY;
}

void close_model(pieces *model) { delete model; }

} // namespace

extern "C" SSK_API const tokenizer_module ssk_module = {open_model, tokenize, close_model};
