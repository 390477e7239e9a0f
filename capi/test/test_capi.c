/* Tests the C library as a host uses it. Its argument is the folder of the byte-exact suite. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "gridpress.h"
#include "gridpress/lossy.h"

#define CHECK(condition)                                                                                               \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: %s is false; last error: %s\n", __FILE__, __LINE__, #condition,                    \
                    gridpress_last_error());                                                                           \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

enum { ROWS = 96, COLUMNS = 160 };

typedef struct {
    unsigned char *bytes;
    size_t size;
} buffer;

static const gridpress_layout layout = {.type = GRIDPRESS_FLOAT32, .rank = 2, .shape = {ROWS, COLUMNS}};
static float on_lattice[ROWS][COLUMNS], awkward[ROWS][COLUMNS];

static void make_fields(void) {
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            on_lattice[y][x] = roundf((280 + 20 * sinf(y * 0.05f) * cosf(x * 0.04f)) * 64) / 64;
            awkward[y][x] = y < ROWS / 2 ? on_lattice[y][x] * FLT_TRUE_MIN : on_lattice[y][x] / 3;
        }
    }
    const float specials[] = {NAN, INFINITY, -INFINITY, -0.0f, FLT_MAX, 9.96921e36f, __builtin_nansf("")};
    memcpy(awkward[ROWS - 1], specials, sizeof specials);
}

static buffer encode(const void *data, const gridpress_layout *of, const gridpress_options *options) {
    size_t capacity;
    CHECK(gridpress_max_encoded_size(of, options, &capacity) == GRIDPRESS_OK);
    buffer stream = {malloc(capacity), 0};
    CHECK(gridpress_encode(data, of, options, stream.bytes, capacity, &stream.size) == GRIDPRESS_OK);
    return stream;
}

static buffer decode(buffer stream, gridpress_layout *found) {
    buffer array;
    CHECK(gridpress_read_layout(stream.bytes, stream.size, found, &array.size) == GRIDPRESS_OK);
    array.bytes = malloc(array.size + 1);
    CHECK(gridpress_decode(stream.bytes, stream.size, array.bytes, array.size, 1) == GRIDPRESS_OK);
    return array;
}

static int equal(buffer a, buffer b) { return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0; }

/* Returns the stream of a field, having checked that it decodes to the field. */
static buffer round_trip(float field[ROWS][COLUMNS], const gridpress_options *options) {
    gridpress_layout found;
    buffer stream = encode(field, &layout, options), array = decode(stream, &found);
    CHECK(found.type == layout.type && found.rank == 2 && found.shape[0] == ROWS && found.shape[1] == COLUMNS);
    CHECK(equal(array, (buffer){(unsigned char *)field, sizeof on_lattice}));
    free(array.bytes);
    return stream;
}

static void *round_trips(void *unused) {
    const char *levels[] = {NULL, "fast", "default"};
    for (int i = 0; i < 3; i++) {
        buffer stream = round_trip(on_lattice, &(gridpress_options){.level = levels[i], .threads = i});
        CHECK(stream.size < sizeof on_lattice / 3);
        free(stream.bytes);
    }
    return unused;
}

/* This runs first, so that the Go runtime also starts in the hostile environment. */
static void test_floating_point_environment(void) {
    fenv_t normal;
    fegetenv(&normal);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO | FE_UNDERFLOW);
#ifdef __x86_64__
    unsigned flushing = _mm_getcsr() | 0x8040; /* flush to zero, and denormals are zero */
    _mm_setcsr(flushing);
#endif
    buffer hostile = round_trip(awkward, &(gridpress_options){.threads = 2});
#ifdef __x86_64__
    CHECK(_mm_getcsr() == flushing);
#endif
    CHECK(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetenv(&normal);

    buffer usual = round_trip(awkward, NULL);
    CHECK(equal(hostile, usual));
    free(hostile.bytes);
    free(usual.bytes);
}

static void test_descriptions(void) {
    double step, offset;
    CHECK(gridpress_detect_lattice(on_lattice, &layout, &step, &offset) == GRIDPRESS_OK && step == 1.0 / 64);

    char *json;
    buffer stream = encode(on_lattice, &layout, NULL);
    CHECK(gridpress_inspect(stream.bytes, stream.size, &json) == GRIDPRESS_OK && strstr(json, "float32"));
    gridpress_free(json);
    free(stream.bytes);
}

static void test_errors(void) {
    static float out[ROWS][COLUMNS];
    size_t size;
    buffer stream = encode(on_lattice, &layout, NULL);
    CHECK(gridpress_decode(stream.bytes, stream.size - 1, out, sizeof out, 1) == GRIDPRESS_ERROR_DAMAGED);
    CHECK(gridpress_decode(stream.bytes, stream.size, out, sizeof out - 4, 1) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(gridpress_decode(stream.bytes, stream.size, NULL, sizeof out, 1) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(gridpress_decode(NULL, 100, out, sizeof out, 1) != GRIDPRESS_OK);
    const gridpress_layout others[] = {
        {.type = GRIDPRESS_INT32, .rank = 2, .shape = {ROWS, COLUMNS}},
        {.type = GRIDPRESS_FLOAT32, .rank = 2, .shape = {COLUMNS, ROWS}},
        {.type = GRIDPRESS_FLOAT32, .rank = 2, .shape = {ROWS, COLUMNS}, .big_endian = 1},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        CHECK(gridpress_decode_as(stream.bytes, stream.size, out, &others[i], 1) == GRIDPRESS_ERROR_ARGUMENT);
        CHECK(out[0][0] == 0);
    }
    CHECK(gridpress_decode_as(stream.bytes, stream.size, out, &layout, 1) == GRIDPRESS_OK);
    CHECK(memcmp(out, on_lattice, sizeof out) == 0);
    CHECK(gridpress_encode(on_lattice, &layout, NULL, out, 10, &size) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(gridpress_encode(NULL, &layout, NULL, out, sizeof out, &size) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(gridpress_max_encoded_size(NULL, NULL, &size) == GRIDPRESS_ERROR_ARGUMENT);

    const gridpress_layout wrong[] = {
        {.type = (gridpress_type)99},
        {.type = (gridpress_type)256},
        {.rank = -1},
        {.rank = GRIDPRESS_MAX_RANK + 1},
        {.rank = 1, .shape = {SIZE_MAX}},
        {.rank = 2, .shape = {SIZE_MAX / 4, SIZE_MAX / 4}},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        CHECK(gridpress_encode(on_lattice, &wrong[i], NULL, out, sizeof out, &size) == GRIDPRESS_ERROR_ARGUMENT);
    }
    CHECK(gridpress_max_encoded_size(&layout, &(gridpress_options){.level = "best"}, &size) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(strstr(gridpress_last_error(), "best"));
    free(stream.bytes);
}

static void test_quantize_and_check(void) {
    static float rounded[ROWS][COLUMNS];
    int ok = 0;
    char *report;
    CHECK(gridpress_quantize(on_lattice, &layout, "abs=0.5", rounded) == GRIDPRESS_OK);
    CHECK(gridpress_check(on_lattice, rounded, &layout, "abs=0.5", &ok, NULL) == GRIDPRESS_OK && ok);
    CHECK(gridpress_check(on_lattice, rounded, &layout, "abs=0.1", &ok, &report) == GRIDPRESS_OK && !ok);
    CHECK(strstr(report, "abs=0.1"));
    gridpress_free(report);
    CHECK(gridpress_quantize(on_lattice, &layout, "abs=-1", rounded) == GRIDPRESS_ERROR_ARGUMENT);
}

/* Forks a line of descendants, each of which codes after its parent has. */
static void test_fork(int generations) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(120); /* an inherited runtime would hang */
        round_trips(NULL);
        if (generations > 1) {
            test_fork(generations - 1);
        }
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void test_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&threads[i], NULL, round_trips, NULL) == 0);
    }
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

static buffer read_file(const char *name, const char *ending) {
    char path[256];
    snprintf(path, sizeof path, "%s.%s", name, ending);
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    buffer content = {.size = (size_t)ftell(file)};
    content.bytes = malloc(content.size + 1);
    rewind(file);
    CHECK(fread(content.bytes, 1, content.size, file) == content.size && fclose(file) == 0);
    return content;
}

static const char *next_column(void) {
    const char *column = strtok(NULL, "\t\n");
    CHECK(column);
    return strcmp(column, "-") ? column : NULL;
}

/* Each case must give its stream, and an exact one its array again. */
static void test_suite(void) {
    FILE *table = fopen("cases.tsv", "r");
    char row[1024];
    int cases = 0;
    CHECK(table && fgets(row, sizeof row, table));
    for (; fgets(row, sizeof row, table); cases++) {
        const char *name = strtok(row, "\t");
        for (int i = 0; i < 3; i++) {
            next_column(); /* the layout, which the stream also has */
        }
        gridpress_options options = {0};
        options.level = next_column();
        options.checksum = next_column();
        options.model = next_column();
        options.coder = next_column();
        options.require = next_column();

        gridpress_layout found;
        buffer raw = read_file(name, "raw"), wanted = read_file(name, "gp"), decoded = decode(wanted, &found);
        CHECK(decoded.size == raw.size);
        buffer stream = encode(raw.bytes, &found, &options);
        if (!equal(stream, wanted) || (!options.require && !equal(decoded, raw))) {
            fprintf(stderr, "%s: the bytes differ\n", name);
            exit(1);
        }
        free(raw.bytes);
        free(wanted.bytes);
        free(decoded.bytes);
        free(stream.bytes);
    }
    CHECK(cases > 0 && fclose(table) == 0);
}

/* HDF5's allocator, as in its builds that keep a header before each buffer: malloc and free cannot stand in. */
enum { HEADER = 16, MARK = 0x5a };
static int live_buffers;

void *H5allocate_memory(size_t size, bool clear) {
    unsigned char *start = clear ? calloc(1, HEADER + size) : malloc(HEADER + size);
    live_buffers++;
    return (unsigned char *)memset(start, MARK, HEADER) + HEADER;
}

int H5free_memory(void *memory) {
    unsigned char *start = (unsigned char *)memory - HEADER;
    CHECK(start[0] == MARK && start[HEADER - 1] == MARK);
    live_buffers--;
    free(start);
    return 0;
}

static void test_filter_uses_the_allocator_of_hdf5(void) {
    enum { REVERSE = 0x100 };
    const struct {
        int version, id;
        unsigned encodes, decodes;
        const void *name, *can_apply, *set_local;
        size_t (*filter)(unsigned, size_t, const unsigned *, size_t, size_t *, void **);
    } *class = gridpress_hdf5_class();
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

int main(int argc, char **argv) {
    CHECK(argc == 2 && chdir(argv[1]) == 0);
    make_fields();
    test_floating_point_environment();
    test_descriptions();
    test_errors();
    test_quantize_and_check();
    test_filter_uses_the_allocator_of_hdf5();
    test_suite();
    test_threads();
    test_fork(3);
    puts("the C library passes its tests");
    return 0;
}
