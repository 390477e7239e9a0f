/* The plugin, as HDF5 loads and calls it. */
#include "beside.h"
#include "test.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED
#endif

/* HDF5's allocator, as in its builds that keep a header before each buffer: malloc and free cannot stand in. */
enum { HEADER = 16, MARK = 0x5a };
static int live_buffers;

EXPORTED void *H5allocate_memory(size_t size, bool clear) {
    unsigned char *start = clear ? calloc(1, HEADER + size) : malloc(HEADER + size);
    live_buffers++;
    return (unsigned char *)memset(start, MARK, HEADER) + HEADER;
}

EXPORTED int H5free_memory(void *memory) {
    unsigned char *start = (unsigned char *)memory - HEADER;
    CHECK(start[0] == MARK && start[HEADER - 1] == MARK);
    live_buffers--;
    free(start);
    return 0;
}

void test_plugin_uses_the_allocator_of_hdf5(void) {
    library_path path;
    path_beside(path, GRIDPRESS_PLUGIN);
    void *plugin = open_library(path);
    CHECK(plugin);
    const void *(*plugin_info)(void) = find_symbol(plugin, "H5PLget_plugin_info");
    CHECK(plugin_info && plugin_info() == gridpress_hdf5_class());

    enum { REVERSE = 0x100 };
    const struct {
        int version, id;
        unsigned encodes, decodes;
        const void *name, *can_apply, *set_local;
        size_t (*filter)(unsigned, size_t, const unsigned *, size_t, size_t *, void **);
    } *class = plugin_info();
    size_t capacity = sizeof on_lattice;
    void *chunk = memcpy(H5allocate_memory(capacity, false), on_lattice, capacity);
    size_t size = class->filter(0, 0, NULL, capacity, &capacity, &chunk);
    CHECK(size > 0 && size == capacity && live_buffers == 1);

    void *before = chunk;
    ((unsigned char *)chunk)[size - 1] ^= 1;
    CHECK(class->filter(REVERSE, 0, NULL, size, &capacity, &chunk) == 0 && chunk == before && live_buffers == 1);
    ((unsigned char *)chunk)[size - 1] ^= 1;
    CHECK(class->filter(REVERSE, 0, NULL, size, &capacity, &chunk) == sizeof on_lattice);
    CHECK(memcmp(chunk, on_lattice, sizeof on_lattice) == 0 && H5free_memory(chunk) == 0 && live_buffers == 0);
}
