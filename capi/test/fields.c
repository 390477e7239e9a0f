/* Sample fields, and calls that must succeed on them. */
#include <float.h>
#include <math.h>

#include "test.h"

const gridpress_layout layout = {.type = GRIDPRESS_FLOAT32, .rank = 2, .shape = {ROWS, COLUMNS}};
float on_lattice[ROWS][COLUMNS], awkward[ROWS][COLUMNS];

void make_fields(void) {
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            on_lattice[y][x] = roundf((280 + 20 * sinf(y * 0.05f) * cosf(x * 0.04f)) * 64) / 64;
            awkward[y][x] = y < ROWS / 2 ? on_lattice[y][x] * FLT_TRUE_MIN : on_lattice[y][x] / 3;
        }
    }
    const float specials[] = {NAN, INFINITY, -INFINITY, -0.0f, FLT_MAX, 9.96921e36f, __builtin_nansf("")};
    memcpy(awkward[ROWS - 1], specials, sizeof specials);
}

buffer encode(const void *data, const gridpress_layout *of, const gridpress_options *options) {
    size_t capacity;
    CHECK(gridpress_max_encoded_size(of, options, &capacity) == GRIDPRESS_OK);
    buffer stream = {malloc(capacity), 0};
    CHECK(gridpress_encode(data, of, options, stream.bytes, capacity, &stream.size) == GRIDPRESS_OK);
    return stream;
}

buffer decode(buffer stream, gridpress_layout *found) {
    buffer array;
    CHECK(gridpress_read_layout(stream.bytes, stream.size, found, &array.size) == GRIDPRESS_OK);
    array.bytes = malloc(array.size + 1);
    CHECK(gridpress_decode(stream.bytes, stream.size, array.bytes, array.size, 1) == GRIDPRESS_OK);
    return array;
}

bool equal(buffer a, buffer b) { return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0; }

/* Returns the stream of a field, having checked that it decodes to the field. */
buffer round_trip(float field[ROWS][COLUMNS], const gridpress_options *options) {
    gridpress_layout found;
    buffer stream = encode(field, &layout, options);
    buffer array = decode(stream, &found);
    CHECK(found.type == layout.type && found.rank == 2 && found.shape[0] == ROWS && found.shape[1] == COLUMNS);
    CHECK(equal(array, (buffer){(unsigned char *)field, sizeof on_lattice}));
    free(array.bytes);
    return stream;
}
