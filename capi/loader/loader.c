/* Looks up the Go library's functions, and keeps each thread's latest error. */
#include <stdio.h>
#include <stdlib.h>

#include "beside.h"
#include "runtime.h"

unsigned gridpress_generation = 1;

static _Thread_local char message[GRIDPRESS_MESSAGE_SIZE];

char *gridpress_message(void) { return message; }

const char *gridpress_last_error(void) { return message; }

void gridpress_free(void *text) { free(text); }

static void *look_up(go_function *function) {
    void *library = gridpress_go_library();
    if (!library) {
        return NULL;
    }
    void *address = find_symbol(library, function->name);
    if (!address) {
        snprintf(message, sizeof message,
                 "gridpress's Go library has no %s: it was built without that part, or is of another version",
                 function->name);
        return NULL;
    }
    function->address = address;
    function->generation = gridpress_generation;
    return address;
}

void *gridpress_find(go_function *function) {
    return function->generation == gridpress_generation ? function->address : look_up(function);
}
