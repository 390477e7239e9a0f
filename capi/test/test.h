/* What the parts of the C library's test share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gridpress.h"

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

/* fields.c */
extern const gridpress_layout layout;
extern float on_lattice[ROWS][COLUMNS], awkward[ROWS][COLUMNS];
void make_fields(void);
buffer encode(const void *data, const gridpress_layout *of, const gridpress_options *options);
buffer decode(buffer stream, gridpress_layout *found);
bool equal(buffer a, buffer b);
buffer round_trip(float field[ROWS][COLUMNS], const gridpress_options *options);

/* calls.c */
void test_descriptions(void);
void test_errors(void);
void test_quantize_and_check(void);
void test_stored_chunks(void);

/* host.c */
void test_floating_point_environment(void);
void test_threads(void);
void test_fork(int generations);

/* plugin.c */
void test_plugin_uses_the_allocator_of_hdf5(void);

/* suite.c */
void test_suite(void);
