/* The byte-exact suite, whose folder is the working directory. */
#include "test.h"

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
void test_suite(void) {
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
        buffer raw = read_file(name, "raw");
        buffer wanted = read_file(name, "gp");
        buffer decoded = decode(wanted, &found);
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
