/* Stand-in for the driver's libcuda and NVML: one Turing card that is listed and cannot compute. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#endif

enum { WARP_SIZE = 10, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
enum { CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803 };

static int give(int *out, int value) { *out = value; return 0; }
static int say(char *out, int size, const char *text) { snprintf(out, size, "%s", text); return 0; }

/* As the real driver, it finds no card where CUDA_VISIBLE_DEVICES hides them all. */
int cuInit(unsigned flags) {
#ifdef MODULE_VERSION /* That of a stand-in installer works only while its own module is loaded. */
    char loaded[32] = "";
    FILE *module = fopen("/sys/module/nvidia/version", "r");
    if (!module) return CUDA_ERROR_NO_DEVICE;
    int found = fscanf(module, "%31s", loaded);
    fclose(module);
    if (found != 1 || strcmp(loaded, MODULE_VERSION)) return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
#endif
#ifdef _WIN32 /* There each C runtime has its own copy of the variables. */
    char visible[8] = "";
    GetEnvironmentVariableA("CUDA_VISIBLE_DEVICES", visible, sizeof visible);
#else
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
#endif
    return visible && !strcmp(visible, "-1") ? CUDA_ERROR_NO_DEVICE : 0;
}

int cuDriverGetVersion(int *version) { return give(version, 12090); }
int cuDeviceGetCount(int *count) { return give(count, 1); }
int cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetName(char *out, int size, int device) { return say(out, size, "Stand-in GPU"); }
int cuDeviceGetPCIBusId(char *out, int size, int device) { return say(out, size, "0000:01:00.0"); }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = (size_t)8 << 30; return 0; }
int cuDeviceComputeCapability(int *major, int *minor, int device) { return give(major, 7) + give(minor, 5); }
int cuGetErrorName(int error, const char **name) { *name = "STAND_IN_DRIVER"; return 0; }
int cuGetErrorString(int error, const char **text) { *text = "stand-in driver"; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    switch (attribute) {
    case WARP_SIZE: return give(value, 32);
    case CAPABILITY_MAJOR: return give(value, 7);
    case CAPABILITY_MINOR: return give(value, 5);
    default: return give(value, 1024);
    }
}

int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }
const char *nvmlErrorString(int error) { return "stand-in NVML"; }
