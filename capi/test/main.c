/* Tests the C library as a host uses it.
 *
 *   test_capi SUITE_FOLDER [--no-fork]
 *
 * The flag is for qemu, which itself crashes when the forked child of a program with threads starts one. */
#include <unistd.h>

#include "test.h"

int main(int argc, char **argv) {
    CHECK(argc == 2 || (argc == 3 && strcmp(argv[2], "--no-fork") == 0));
    make_fields();
    test_floating_point_environment();
    test_descriptions();
    test_errors();
    test_quantize_and_check();
    test_stored_chunks();
    test_plugin_uses_the_allocator_of_hdf5();
    CHECK(chdir(argv[1]) == 0);
    test_suite();
    test_threads();
#ifdef __linux__
    if (argc == 2) {
        test_fork(3);
    }
#endif
    puts("the C library passes its tests");
    return 0;
}
