/* Times the C library for calls.py: reads a stream, and prints the best microseconds to encode and to decode it. */
#include <gridpress.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void check(gridpress_status status) {
    if (status != GRIDPRESS_OK) {
        fprintf(stderr, "%s\n", gridpress_last_error());
        exit(1);
    }
}

/* Returns microseconds. */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

int main(int argc, char **argv) {
    static char stream[1 << 24], data[1 << 23];
    if (argc != 3) {
        fputs("usage: calls ROUNDS REPEATS < stream\n", stderr);
        return 2;
    }
    int rounds = atoi(argv[1]);
    int repeats = atoi(argv[2]);
    size_t size = fread(stream, 1, sizeof stream, stdin);
    size_t data_size;
    gridpress_layout layout;
    check(gridpress_read_layout(stream, size, &layout, &data_size));
    if (data_size > sizeof data) {
        fputs("the array is too large\n", stderr);
        return 1;
    }
    double encoding = INFINITY, decoding = INFINITY;
    for (int round = 0; round < rounds; round++) {
        double start = now();
        for (int i = 0; i < repeats; i++) {
            check(gridpress_decode(stream, size, data, data_size, 1));
        }
        double middle = now();
        for (int i = 0; i < repeats; i++) {
            check(gridpress_encode(data, &layout, NULL, stream, sizeof stream, &size));
        }
        double end = now();
        decoding = middle - start < decoding ? middle - start : decoding;
        encoding = end - middle < encoding ? end - middle : encoding;
    }
    printf("%f %f\n", encoding / repeats, decoding / repeats);
}
