/* Go's runtime takes random numbers from this library of Windows 10, which Wine 8.0 lacks.
 * The test puts it into its own Wine prefix. */
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG size); /* RtlGenRandom */

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) {
    return SystemFunction036(buffer, (ULONG)size);
}
