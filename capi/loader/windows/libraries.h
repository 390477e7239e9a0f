/* The calls that beside.h describes, for Windows. Paths are UTF-16, so that any folder's name works. */
#define WIN32_LEAN_AND_MEAN
#include <wchar.h>
#include <windows.h>

enum { PATH_LENGTH = 4096 };

typedef wchar_t library_path[PATH_LENGTH];

/* The library is pinned, as it is on other systems, so that addresses found in it stay valid. */
static inline void *library_holding(const void *address) {
    HMODULE library = GetModuleHandleW(NULL);
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, address, &library);
    return library;
}

static inline void path_beside(library_path path, const char *relative) {
    library_path joined = {0};
    GetModuleFileNameW(library_holding((void *)path_beside), joined, PATH_LENGTH);
    wchar_t *separator = wcsrchr(joined, L'\\');
    wchar_t *name = separator ? separator + 1 : joined;
    MultiByteToWideChar(CP_UTF8, 0, relative, -1, name, PATH_LENGTH - (int)(name - joined));
    /* LoadLibrary wants backslashes. */
    GetFullPathNameW(joined, PATH_LENGTH, path, NULL);
}

static inline void *open_library(const wchar_t *path) { return LoadLibraryW(path); }

static inline void *find_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

static inline const char *library_error(void) {
    static _Thread_local char text[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    FormatMessageA(flags, NULL, GetLastError(), 0, text, sizeof text, NULL);
    return text;
}
