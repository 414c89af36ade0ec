/* Stands in for NVIDIA's library: one hot GPU, 30% busy, with the process in the file `pid` and $OTHERS more. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct process { unsigned pid; unsigned long long bytes; unsigned instance, compute_instance; };
struct memory { unsigned version; unsigned long long total, reserved, free, used; };

int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 1; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) { *device = "gpu"; return index; }
int nvmlDeviceGetName(void *device, char *name, unsigned room) { strcpy(name, "<b>Imitation</b>"); return 0; }
int nvmlDeviceGetUUID(void *device, char *uuid, unsigned room) { strcpy(uuid, "GPU-1"); return 0; }
int nvmlDeviceGetUtilizationRates(void *device, unsigned *percent) { percent[0] = percent[1] = 30; return 0; }
int nvmlDeviceGetMemoryInfo_v2(void *device, struct memory *memory) { memory->used = 5e9; return 0; }
int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) { *reasons = 0x40; return 0; }

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, struct process *processes) {
    enum { INSUFFICIENT_SIZE = 7 };
    unsigned pid = 0, room = *count;
    FILE *file = fopen("pid", "r");
    if (file && (fscanf(file, "%u", &pid), fclose(file))) return 1;
    *count = 1 + atoi(getenv("OTHERS"));
    if (room < *count) return INSUFFICIENT_SIZE;
    for (unsigned index = 0; index < *count; index++) processes[index] = (struct process){pid + 100000 * index, 1};
    return 0;
}
