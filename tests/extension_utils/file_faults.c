/* For LD_PRELOAD: makes a local disk fail as a network's can. FILE_FAULTS names the faults. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int fails(const char* fault, const char* path, int error) {
  const char* faults = getenv("FILE_FAULTS");
  if (faults == NULL || strstr(faults, fault) == NULL || strstr(path, "/sources/") != NULL)
    return 0;
  errno = error;
  return 1;
}

int flock(int file, int operation) {
  if (fails("no-locks", "", ENOLCK)) return -1;
  return ((int (*)(int, int))dlsym(RTLD_NEXT, "flock"))(file, operation);
}

int link(const char* from, const char* to) {
  if (fails("unseen-winner", to, EEXIST) || fails("no-links", to, EPERM)) return -1;
  return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "link"))(from, to);
}

int rename(const char* from, const char* to) {
  if (fails("stale-renames", to, ESTALE)) return -1;
  return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(from, to);
}
