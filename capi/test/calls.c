/* What the calls answer, and how they refuse wrong arguments. */
#include "gridpress/chunks.h"
#include "gridpress/lossy.h"
#include "test.h"

void test_descriptions(void) {
    double step, offset;
    CHECK(gridpress_detect_lattice(on_lattice, &layout, &step, &offset) == GRIDPRESS_OK && step == 1.0 / 64);

    char *json;
    buffer stream = encode(on_lattice, &layout, NULL);
    CHECK(gridpress_inspect(stream.bytes, stream.size, &json) == GRIDPRESS_OK && strstr(json, "float32"));
    gridpress_free(json);
    free(stream.bytes);
}

void test_errors(void) {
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
    const gridpress_options unknown_level = {.level = "best"};
    CHECK(gridpress_max_encoded_size(&layout, &unknown_level, &size) == GRIDPRESS_ERROR_ARGUMENT);
    CHECK(strstr(gridpress_last_error(), "best"));
    free(stream.bytes);
}

void test_quantize_and_check(void) {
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

void test_stored_chunks(void) {
    static float out[ROWS][COLUMNS];
    size_t size;
    buffer stored = encode(on_lattice, &layout, NULL);
    CHECK(gridpress_unfiltered_size(stored.bytes, stored.size, &size) == GRIDPRESS_OK && size == sizeof out);
    CHECK(gridpress_unfilter(stored.bytes, stored.size, out, size) == GRIDPRESS_OK);
    CHECK(memcmp(out, on_lattice, size) == 0);

    /* The field is the second chunk along the rows of its array. */
    const size_t table[] = {stored.size, 0, ROWS, 0};
    const size_t columns[] = {3, 90};
    const gridpress_axis selection[] = {{.count = 2, .start = ROWS + 1, .step = 4}, {.count = 2, .listed = columns}};
    float picked[2][2];
    CHECK(gridpress_read_chunks(stored.bytes, table, 1, &layout, selection, picked, 1) == GRIDPRESS_OK);
    CHECK(picked[0][0] == on_lattice[1][3] && picked[1][1] == on_lattice[5][90]);
    free(stored.bytes);
}
