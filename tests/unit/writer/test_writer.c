#include "writer/test_writer.h"

#include "writer/thread_writer.h"

void record_into(struct SharedMemory* memory, uint32_t chunks)
{
    shared_memory = memory;
    chunk_count = chunks;
    if (!is_recording) {
        prepare_system(false);
        start_recording(0);
    }
}

bool write_text(uint64_t number, const char* text)
{
    return write_record(RECORD_THREAD_NAME, number, 0, 0, TEXTS(text));
}

void write_text_within_record(const char* text)
{
    struct ThreadBuffer* buffer = begin_record(EXIT_WORDS, CALLERS_STACK_POINTER());
    write_text(0, text);
    end_record(buffer, EXIT_WORDS, RECORD_EXIT, read_ticks());
}
